// Small questions about Clang's AST, which the readers share.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_ASTQUERIES_H
#define UMGUARD_PASSES_REWRITE_SOURCE_ASTQUERIES_H

#include "passes/rewrite/source/Expr.h"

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
