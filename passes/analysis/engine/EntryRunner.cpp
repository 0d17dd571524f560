#include "passes/analysis/engine/EntryRunner.h"

#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"

namespace umguard {

Outcomes EntryRunner::enter(State S, const Value &Function,
                            llvm::ArrayRef<Value> Arguments) const {
  const Budget &Steps = E.budget();
  const bool HadBudget = !Steps.exhausted();
  Outcomes Ends = E.calls().call(std::move(S), Function, Arguments);
  std::erase_if(Ends, [&](Outcome &End) {
    if (End.Threw)
      E.observers().announce(&Observer::onExit, End.After, ExitKind::Failure);
    return End.Threw;
  });
  const auto *F = llvm::dyn_cast_or_null<llvm::Function>(
      E.memory().declarationOf(Function));
  if (Steps.exhausted() && F && isUserCode(*F)) {
    E.gaps().notePathsMissing();
    E.gaps().add({locationOf(*F),
                  quoted(E.functions()[*F].Name.Qualified) + " was " +
                      (HadBudget ? "analysed only in part" : "not analysed") +
                      ": " + Steps.explainExhaustion(),
                  GapKind::Budget});
  }
  return Ends;
}

Outcomes EntryRunner::then(Outcomes Starts, const Value &Function,
                           llvm::ArrayRef<Value> Arguments) const {
  Outcomes Result;
  for (Outcome &Start : Starts)
    for (Outcome &End : enter(std::move(Start.After), Function, Arguments))
      E.paths().add(Result, {std::move(End.After), Start.Result});
  return Result;
}

} // namespace umguard
