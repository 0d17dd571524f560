#include "passes/analysis/engine/EventLoops.h"

#include "passes/analysis/engine/LibraryThreads.h"

#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

Outcomes dispatchEvents(Engine &E, State S, const llvm::Function &Pump,
                        llvm::function_ref<bool(const Registration &)> MayRun) {
  std::vector<Registration> Due;
  for (const Registration &One : E.callbacks().registered())
    if (One.Handed.IsMeant && !tearsDown(E.functions()[*One.Handed.Function]) &&
        (!MayRun || MayRun(One)))
      Due.push_back(One);
  if (Due.empty() || E.handed().inOpenCall())
    return {{std::move(S), {}}};

  CallChoice Choice(E.values());
  Outcomes Ends{{Choice.next(S), {}}};
  ++E.tally().Forks;
  const Location Here = E.stack().location(E.stack().here());
  const std::string Name = quoted(E.functions()[Pump].Name.Qualified);
  for (const OpenCall &Call : bindCallbacks(E, S, Due)) {
    const llvm::SaveAndRestore<std::vector<Note>> Order(
        E.stack().enclosing().CallOrder,
        {{Here, Name + " may run callbacks here"}});
    for (Outcome &End : runOnOneThread(E, Choice.next(S), Call))
      E.paths().add(Ends, {std::move(End.After), {}});
  }
  return Ends;
}

Outcomes dispatchAfterLaunch(Engine &E, Outcomes Launched,
                             const llvm::Function &Launcher) {
  auto Watches = [&](const Registration &One) {
    const libraries::Description *By =
        One.Receiver ? E.functions()[*One.Receiver].Model : nullptr;
    return By && By->CallbackRuns == libraries::CallbackTime::Launches;
  };
  if (llvm::none_of(E.callbacks().registered(), Watches))
    return Launched;
  Outcomes Ends;
  for (Outcome &Before : Launched)
    for (Outcome &End :
         dispatchEvents(E, std::move(Before.After), Launcher, Watches))
      E.paths().add(Ends, {std::move(End.After), Before.Result, Before.Threw});
  return Ends;
}

} // namespace umguard
