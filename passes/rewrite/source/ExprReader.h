// Turns Clang's expressions into the plain values of a source index.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_EXPRREADER_H
#define UMGUARD_PASSES_REWRITE_SOURCE_EXPRREADER_H

#include "passes/rewrite/source/SourceIndex.h"

#include "clang/Basic/SourceLocation.h"

#include <map>

namespace clang {
class ASTContext;
class CallExpr;
class CXXOperatorCallExpr;
class DeclRefExpr;
class ExplicitCastExpr;
class Expr;
class InitListExpr;
class LambdaExpr;
class VarDecl;
} // namespace clang

namespace umguard::rewrite {

/// Serves one function and its lambdas.
class ExprReader {
public:
  ExprReader(clang::ASTContext &Context, std::string File, Span Function);

  /// Offsets of a token, or of the macro use that it comes from.
  unsigned beginOf(clang::SourceLocation Token) const;
  unsigned endOf(clang::SourceLocation Token) const;
  void locate(DebugPosition &Entry, clang::SourceLocation Token) const;
  /// Where the tokens are spelt in the file, as in a macro's argument.
  std::optional<Span> spelling(clang::SourceRange Tokens) const;

  std::shared_ptr<const Variable> declare(const clang::VarDecl &Local,
                                          Span Scope,
                                          std::optional<unsigned> Parameter);
  Expr read(const clang::Expr *E);
  Expr nameOf(const clang::VarDecl &Local) const;

private:
  Expr readNode(const clang::Expr &E);
  std::string textOf(clang::SourceRange Tokens) const;
  Expr readCast(const clang::ExplicitCastExpr &E);
  Expr readName(const clang::DeclRefExpr &E);
  Expr readPureCall(const clang::CallExpr &E);
  Expr readOperator(const clang::CXXOperatorCallExpr &E);
  Expr readAggregate(const clang::InitListExpr &E);
  Expr readClosure(const clang::LambdaExpr &E);
  Expr readAsSpelt(const clang::Expr &E);
  std::optional<Expr> readMacroConstant(const clang::Expr &E);
  Expr compose(Expr::Kind Op, std::string Text,
               const std::vector<const clang::Expr *> &Operands);

  clang::ASTContext &Context;
  /// Stands for names, such as types, that may mean nothing elsewhere.
  std::shared_ptr<const Variable> Home;
  std::map<const clang::VarDecl *, std::shared_ptr<const Variable>> Locals;
  unsigned Depth = 0;
};

} // namespace umguard::rewrite

#endif
