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

static bool sleeps(const clang::Stmt &S) {
  const auto *Invocation = llvm::dyn_cast<clang::CallExpr>(&S);
  return Invocation && (describeCallee(*Invocation).Threads ==
                            libraries::ThreadEffect::Sleeps ||
                        isOneOf(nameOfDecl(Invocation->getDirectCallee()),
                                {"yield", "_mm_pause", "__nanosleep",
                                 "__threadfence_system"}));
}

/// As in `while (!go);`, which only another thread can end.
static bool changesNothing(const clang::Stmt &Loop) {
  return !anyNode(&Loop, [](const clang::Stmt &S) {
    const auto *Unary = llvm::dyn_cast<clang::UnaryOperator>(&S);
    const auto *Binary = llvm::dyn_cast<clang::BinaryOperator>(&S);
    return llvm::isa<clang::CallExpr>(S) ||
           (Unary && Unary->isIncrementDecrementOp()) ||
           (Binary && Binary->isAssignmentOp());
  });
}

bool hasSpinLoop(const clang::Stmt *Body) {
  return anyNode(Body, [](const clang::Stmt &S) {
    const auto *For = llvm::dyn_cast<clang::ForStmt>(&S);
    if (For && For->getCond() && For->getInc())
      return anyNode(For->getCond(), readsSharedFlag);
    return llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(S) &&
           !runsOnce(S) &&
           (anyNode(&S, readsSharedFlag) || anyNode(&S, sleeps) ||
            changesNothing(S));
  });
}

bool hasOpenEndedLoop(llvm::ArrayRef<text::Token> Tokens) {
  for (; Tokens.size() > 2; Tokens = Tokens.drop_front())
    if ((Tokens[0].Text == "while" && Tokens[2].Text != "0" &&
         Tokens[2].Text != "false") ||
        Tokens[0].Text == "goto" ||
        (Tokens[0].Text == ";" && Tokens[1].Text == ";"))
      return true;
  return false;
}

/// Whether the word at `At` begins a statement, perhaps under an `if` or a
/// loop.
static bool beginsStatement(llvm::ArrayRef<text::Token> Tokens,
                            std::size_t At) {
  if (At == 0 || Tokens[At - 1].Text != ")")
    return At == 0 || isOneOf(Tokens[At - 1].Text, {";", "{", "}", "else"});
  for (int Depth = 0; At-- > 1;) {
    Depth += (Tokens[At].Text == ")") - (Tokens[At].Text == "(");
    if (Depth == 0)
      return isOneOf(Tokens[At - 1].Text, {"if", "for"});
  }
  return false;
}

bool mayShareFlags(llvm::ArrayRef<text::Token> Tokens) {
  for (std::size_t At = 0; At + 1 < Tokens.size(); ++At) {
    const llvm::StringRef Word = Tokens[At].Text, Next = Tokens[At + 1].Text;
    if (!Tokens[At].isWord())
      continue;
    if (Word.contains_insensitive("atomic")
            ? Next != "(" || !beginsStatement(Tokens, At)
            : Word.contains("volatile") || Word.trim('_') == "asm" ||
                  isOneOf(Word, {"__ldcv", "__nanosleep"}) ||
                  Word.starts_with("__threadfence") ||
                  Word.starts_with("nvshmem") ||
                  (Word == "cuda" && Next != "."))
      return true;
  }
  return false;
}

} // namespace umguard::rewrite
