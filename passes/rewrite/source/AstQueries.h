// Small questions about Clang's AST, which the readers share.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_ASTQUERIES_H
#define UMGUARD_PASSES_REWRITE_SOURCE_ASTQUERIES_H

#include "passes/rewrite/source/Expr.h"
#include "passes/rewrite/source/LibraryCalls.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

namespace umguard::rewrite {

inline llvm::StringRef nameOfDecl(const clang::NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : "";
}

inline bool isOneOf(llvm::StringRef Name,
                    std::initializer_list<const char *> Names) {
  return llvm::is_contained(Names, Name);
}

inline bool isSystem(const clang::Decl &D) {
  return D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

inline bool isStream(clang::QualType Type) {
  const clang::QualType Pointee = Type->getPointeeType();
  return !Pointee.isNull() && isOneOf(nameOfDecl(Pointee->getAsRecordDecl()),
                                      {"CUstream_st", "MCstream_st"});
}

/// `do ... while (0)`, which is how a macro makes one statement.
inline bool runsOnce(const clang::Stmt &S) {
  const auto *Loop = llvm::dyn_cast<clang::DoStmt>(&S);
  const clang::Expr *Test =
      Loop ? Loop->getCond()->IgnoreParenCasts() : nullptr;
  if (const auto *Number = llvm::dyn_cast_or_null<clang::IntegerLiteral>(Test))
    return Number->getValue().isZero();
  const auto *Truth = llvm::dyn_cast_or_null<clang::CXXBoolLiteralExpr>(Test);
  return Truth && !Truth->getValue();
}

/// Whether `S`, or any statement or expression in it, passes `Test`.
inline bool anyNode(const clang::Stmt *S,
                    llvm::function_ref<bool(const clang::Stmt &)> Test) {
  return S && (Test(*S) ||
               llvm::any_of(S->children(), [&](const clang::Stmt *Child) {
                 return anyNode(Child, Test);
               }));
}

/// The description of a system function. It is empty for any other callee.
inline const libraries::Description &describeCallee(const clang::CallExpr &E) {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  if (!Callee || !isSystem(*Callee))
    return describeFunction("");
  // Descriptions name no template arguments.
  std::string Name = Callee->getNameAsString();
  for (const clang::DeclContext *In = Callee->getDeclContext(); In;
       In = In->getParent())
    if (const auto *Scope = llvm::dyn_cast<clang::NamedDecl>(In))
      Name.insert(0, nameOfDecl(Scope).str() + "::");
  return describeFunction(Name);
}

/// The object of a method or of a member operator, or null.
inline const clang::Expr *objectOf(const clang::CallExpr &E) {
  if (const auto *Method = llvm::dyn_cast<clang::CXXMemberCallExpr>(&E))
    return Method->getImplicitObjectArgument();
  const bool IsMemberOperator =
      llvm::isa<clang::CXXOperatorCallExpr>(E) &&
      llvm::isa_and_nonnull<clang::CXXMethodDecl>(E.getDirectCallee());
  return IsMemberOperator ? E.getArg(0) : nullptr;
}

/// The arguments without the object, so that they match the parameters.
inline llvm::ArrayRef<const clang::Expr *>
explicitArguments(const clang::CallExpr &E) {
  const bool HasObject =
      llvm::isa<clang::CXXOperatorCallExpr>(E) && objectOf(E);
  return llvm::ArrayRef(E.getArgs(), E.getNumArgs())
      .drop_front(HasObject ? 1 : 0);
}

/// `x` for `&x` or `(void **)&x`, and null for anything else.
inline const clang::Expr *addressedBy(const clang::Expr &E) {
  const auto *Unary =
      llvm::dyn_cast<clang::UnaryOperator>(E.IgnoreParenCasts());
  return Unary && Unary->getOpcode() == clang::UO_AddrOf ? Unary->getSubExpr()
                                                         : nullptr;
}

/// Looks through conversions, parentheses, temporaries and trivial copies.
inline const clang::Expr *bare(const clang::Expr *E) {
  for (const clang::Expr *Last = nullptr; E != Last;) {
    Last = E;
    E = E->IgnoreImplicit()->IgnoreParens();
    if (const auto *Copy = llvm::dyn_cast<clang::CXXConstructExpr>(E)) {
      if (Copy->getConstructor()->isCopyOrMoveConstructor() &&
          Copy->getConstructor()->isTrivial())
        E = Copy->getArg(0);
    } else if (const auto *Cast =
                   llvm::dyn_cast<clang::CXXFunctionalCastExpr>(E)) {
      if (Cast->getType()->isRecordType())
        E = Cast->getSubExpr();
    }
  }
  return E;
}

inline Expr::Access visibilityOf(const clang::Decl &Member,
                                 Expr::Access Otherwise) {
  const clang::AccessSpecifier Is = Member.getAccess();
  return Is == clang::AS_private || Is == clang::AS_protected
             ? Otherwise
             : Expr::Access::Public;
}

/// A closure's fields have no names, so they go by their positions.
inline std::string fieldName(const clang::FieldDecl &Field) {
  return Field.getIdentifier() ? Field.getName().str()
                               : std::to_string(Field.getFieldIndex());
}

} // namespace umguard::rewrite

#endif
