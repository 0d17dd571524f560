#include "passes/rewrite/source/DeadBranches.h"

#include "passes/rewrite/source/AstQueries.h"

namespace umguard::rewrite {

/// Whether `S` may keep the statements after it from running.
static bool mayLeave(const clang::Stmt *S) {
  return anyNode(S, [](const clang::Stmt &Part) {
    const auto *Invocation = llvm::dyn_cast<clang::CallExpr>(&Part);
    return llvm::isa<clang::ReturnStmt, clang::GotoStmt, clang::BreakStmt,
                     clang::ContinueStmt, clang::CXXThrowExpr>(Part) ||
           (Invocation && Invocation->getDirectCallee() &&
            Invocation->getDirectCallee()->isNoReturn());
  });
}

std::vector<Span> findDeadBranches(const clang::FunctionDecl &F,
                                   const ExprReader &Reader) {
  const clang::ASTContext &Context = F.getASTContext();
  auto Fold = [&](const clang::Expr *Test) -> std::optional<bool> {
    bool Holds = false;
    if (Test && !Test->isInstantiationDependent() &&
        Test->EvaluateAsBooleanCondition(Holds, Context))
      return Holds;
    return std::nullopt;
  };
  std::vector<Span> Dead;
  auto Add = [&](const clang::Stmt *First, const clang::Stmt *Last = nullptr) {
    if (First)
      Dead.push_back({Reader.beginOf(First->getBeginLoc()),
                      Reader.endOf((Last ? Last : First)->getEndLoc())});
  };
  anyNode(F.getBody(), [&](const clang::Stmt &S) {
    if (const auto *If = llvm::dyn_cast<clang::IfStmt>(&S)) {
      if (const std::optional<bool> Holds = Fold(If->getCond())) {
        // An instance of a template has lost the other arm of `if constexpr`.
        Add(If->isConstexpr() ? If : *Holds ? If->getElse() : If->getThen());
        if (mayLeave(*Holds ? If->getThen() : If->getElse()))
          Add(If, F.getBody());
      }
    } else if (const auto *Choice =
                   llvm::dyn_cast<clang::AbstractConditionalOperator>(&S)) {
      // In `ASYNC ? stream : 0`, the other arm names nothing and yet matters.
      if (const std::optional<bool> Holds = Fold(Choice->getCond()))
        Add(isStream(Choice->getType()) ? Choice
            : *Holds                    ? Choice->getFalseExpr()
                                        : Choice->getTrueExpr());
    } else if (const auto *Logic = llvm::dyn_cast<clang::BinaryOperator>(&S)) {
      if (Logic->isLogicalOp() &&
          Fold(Logic->getLHS()) == (Logic->getOpcode() == clang::BO_LOr))
        Add(Logic->getRHS());
    } else if (const auto *Switch = llvm::dyn_cast<clang::SwitchStmt>(&S)) {
      if (Fold(Switch->getCond()))
        Add(Switch, mayLeave(Switch) ? F.getBody() : nullptr);
    }
    return false;
  });
  return Dead;
}

} // namespace umguard::rewrite
