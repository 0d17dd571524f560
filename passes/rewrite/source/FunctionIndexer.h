// Fills the entries of one function and its lambdas in a source index.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_FUNCTIONINDEXER_H
#define UMGUARD_PASSES_REWRITE_SOURCE_FUNCTIONINDEXER_H

#include "passes/rewrite/source/CallReader.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

namespace umguard::rewrite {

/// Takes the classes and functions that a body declares.
using DeclVisitor = llvm::function_ref<void(const clang::Decl *)>;

class FunctionIndexer {
public:
  FunctionIndexer(clang::ASTContext &Context, clang::FileID Id,
                  ExprReader &Reader, std::map<Span, Function> &Functions,
                  DeclVisitor VisitDecl)
      : Context(Context), Sources(Context.getSourceManager()), Id(Id),
        Text(Sources.getBufferData(Id)), Reader(Reader), Calls(Context, Reader),
        Functions(Functions), VisitDecl(VisitDecl) {}

  void index(const clang::FunctionDecl &F, Span Range, bool IsLambda);

private:
  // Where statements begin and end: StatementIndexer.cpp.
  std::optional<Span> rangeOf(const clang::Stmt &S) const;
  void block(const clang::CompoundStmt &S, bool HasCases);
  void body(const clang::Stmt *S, clang::SourceLocation Owner,
            clang::SourceLocation HeaderEnd, bool MaySkip = true);
  void add(const clang::Stmt &S, Statement Entry);
  void noteChecker(const clang::Stmt &S, Statement &Entry);
  std::optional<CountedLoop> counted(const clang::ForStmt &S);
  bool visitControl(const clang::Stmt &S);

  // What they are made of: FunctionIndexer.cpp.
  void visit(const clang::Stmt *S);
  void visitInitializer(const clang::CXXCtorInitializer &Initial);
  void visitSkippable(const clang::Stmt *S);
  void visitDeclarations(const clang::DeclStmt &S);
  void visitLambda(const clang::LambdaExpr &E);
  void noteExpr(const clang::Expr &E);
  void noteCall(const clang::CallExpr &E);
  void noteAccess(const clang::Expr &E, clang::SourceLocation At);
  void noteList(const clang::InitListExpr &E);
  void noteWrite(const clang::Expr &Target);
  /// If `Var` is a reference, a write to it is one to `Referent` too.
  void noteReferent(const clang::VarDecl &Var, Expr Referent);
  Expr elementOf(const clang::Expr &Range);
  /// `Value` is assigned to `Target`.
  void noteResult(const clang::Expr &Value, const Expr &Target);

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  clang::FileID Id;
  llvm::StringRef Text;
  ExprReader &Reader;
  CallReader Calls;
  std::map<Span, Function> &Functions;
  DeclVisitor VisitDecl;

  Function *Current = nullptr;
  unsigned ScopeEnd = 0;
  /// The statement in hand may run without the part that is being visited.
  bool MayBeSkipped = false;
  /// Inside an expression or a macro, where nothing can be inserted.
  bool Uneditable = false;
  /// Where writes take effect, if not where they stand, as in a loop's step.
  std::optional<unsigned> WritesAt;
  std::map<const clang::Expr *, Expr> Targets;
  std::map<const clang::ValueDecl *, Expr> Referents;
};

} // namespace umguard::rewrite

#endif
