// Loops that wait, for another thread or for GPU work.

#include "passes/analysis/engine/LoopRun.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/Instructions.h"

namespace umguard {

/// Whether the loop only waits for another thread, as `while (!ready);` does.
bool Frame::LoopRun::waitsForThread() const {
  if (!has(E.functions().anywhere(), Traits::Concurrent) ||
      E.threads().inTurn())
    return false;
  const Traits All = E.functions().traitsOf(L);
  return !has(All, Traits::Launches) &&
         (has(All, Traits::Waits) ||
          (has(All, Traits::Sleeps) && has(All, Traits::Locks)));
}

/// Whether the loop tests a counter of its own, or reads a clock.
bool Frame::LoopRun::mayGiveUp() const {
  for (const llvm::PHINode &Phi : Header->phis())
    if (Phi.getType()->isIntegerTy() &&
        llvm::any_of(Phi.users(), [&](const llvm::User *U) {
          const auto *Test = llvm::dyn_cast<llvm::ICmpInst>(U);
          return Test && Test->getParent() == Header;
        }))
      return true;
  for (const llvm::BasicBlock *Block : L.blocks())
    for (const llvm::Instruction &I : *Block)
      if (const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
          Call && Call->getCalledFunction() && isUserCode(Owner.F) &&
          E.functions()[*Call->getCalledFunction()].Name.Base == "now")
        return true;
  return false;
}

/// The flags that the loop reads, each with the values that end it.
llvm::SmallVector<SignalWait::Source> Frame::LoopRun::polledSources() const {
  llvm::SmallVector<SignalWait::Source> Sources;
  for (const Synchronizer::PolledFlag &Flag : Polled) {
    Range Accepted = LeftAtOnce ? Flag.Alike : Flag.Unlike;
    if (!Flag.Loaded.isConstant() && LeftAtOnce)
      Accepted = Exits.front().Leaving.S.Path.range(Flag.Loaded);
    Sources.push_back({.Channel = Flag.Pointer,
                       .Accepted = Accepted,
                       .MayGiveUp = mayGiveUp(),
                       .NeedsLastStep = Flag.NeedsLastStep});
  }
  return Sources;
}

/// Whether the loop can really end after each number of iterations that its
/// exits allow.
bool Frame::LoopRun::checkExactness() {
  auto Mark = [&](bool Exact) {
    for (SymbolId S : IterationSymbols)
      E.coverage().markExact(S, Exact);
  };
  Mark(true);
  const bool Exact = !CutShort && llvm::all_of(ExitTests, [&](const Value &V) {
    return E.coverage().isExact(V);
  });
  Mark(Exact);
  return Exact;
}

/// Decides, for each exit, what the waits of all the iterations add up to.
void Frame::LoopRun::settleWaits() {
  if (E.tally().Effects == EffectsBefore)
    return;
  const bool Exact = checkExactness();
  const bool Deferred = E.waits().deferredSince(FirstWait);
  const std::vector<TableWait> Sweeps = E.waits().sweepsSince(FirstWait);
  const bool Walks = SeeksEnd && Across && Across->alwaysWaits() &&
                     !(Exact && Across->knowsItsWaits());
  std::vector<Exit> Others;
  for (Exit &One : Exits) {
    State &S = One.Leaving.S;
    if (One.Iterations.defined())
      Across->extend(S, One.Iterations);
    if (One.Iterations.defined() && Exact && Sweeps.empty() && !Deferred)
      if (const auto Skipping =
              E.waits().skipsWaits(E.values(), S, FirstWait, Across->began()))
        Others.emplace_back(One).Leaving.S.Path = *Skipping;
    if (One.Iterations.defined() || !Exact || Deferred)
      E.waits().assumeWaitsMade(S, FirstWait, Sweeps);
    const bool AtEnd = llvm::is_contained(llvm::successors(Header), One.To);
    if (std::optional<State> Other =
            E.coverage().settle(S, Sweeps, {Exact, Walks && AtEnd}))
      Others.push_back(
          {One.To, {std::move(*Other), One.Leaving.Registers}, {}});
  }
  llvm::append_range(Exits, Others);
  if (E.stack().enclosing().Loops == 1)
    E.tables().waits().clear();
}

} // namespace umguard
