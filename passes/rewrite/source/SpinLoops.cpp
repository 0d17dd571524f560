#include "passes/rewrite/source/SpinLoops.h"

#include "passes/rewrite/source/AstQueries.h"

namespace umguard::rewrite {

/// Whether `S` may read what another thread has just stored.
static bool readsSharedFlag(const clang::Stmt &S) {
  if (const auto *Cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&S))
    return Cast->getCastKind() == clang::CK_LValueToRValue &&
           Cast->getSubExpr()->getType().isVolatileQualified();
  if (const auto *Invocation = llvm::dyn_cast<clang::CallExpr>(&S)) {
    const clang::FunctionDecl *Callee = Invocation->getDirectCallee();
    const std::string Name = Callee ? Callee->getQualifiedNameAsString() : "";
    return llvm::StringRef(Name).contains("atomic") &&
           !Name.starts_with("atomicCAS") &&
           !llvm::StringRef(Name).contains("compare_exchange");
  }
  return llvm::isa<clang::AtomicExpr, clang::AsmStmt>(S);
}

bool hasSpinLoop(const clang::Stmt *Body) {
  return anyNode(Body, [](const clang::Stmt &S) {
    const auto *For = llvm::dyn_cast<clang::ForStmt>(&S);
    const bool IsOpenEnded =
        For ? !For->getCond() || !For->getInc()
            : llvm::isa<clang::WhileStmt, clang::DoStmt>(S) && !runsOnce(S);
    return IsOpenEnded && anyNode(&S, readsSharedFlag);
  });
}

bool mayShareFlags(llvm::ArrayRef<text::Token> Tokens) {
  return llvm::any_of(
      llvm::zip(Tokens, llvm::drop_begin(Tokens, !Tokens.empty())),
      [](const auto &Pair) {
        const auto &[T, Next] = Pair;
        return T.isWord() && (T.Text.contains("volatile") ||
                              T.Text.contains_insensitive("atomic") ||
                              T.Text.trim('_') == "asm" || T.Text == "__ldcv" ||
                              T.Text.starts_with("nvshmem") ||
                              (T.Text == "cuda" && Next.Text != "."));
      });
}

} // namespace umguard::rewrite
