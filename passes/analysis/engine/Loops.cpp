// Follows the first iterations of a loop one by one.

#include "passes/analysis/engine/LoopRun.h"
#include "passes/analysis/engine/UnknownCalls.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {
namespace {

/// How far a loop is unrolled, by what its body does.
struct Allowance {
  /// Iterations that always run one by one. A second one shows what the first
  /// left pending.
  std::uint64_t Peeled;
  Limit Iterations;
  Limit Steps;
};
constexpr Allowance ForGpuCalls{2, Limit::UnrolledPasses,
                                Limit::UnrolledGpuSteps};
constexpr Allowance ForPointerStores{2, Limit::UnrolledPasses,
                                     Limit::UnrolledPointerSteps};
constexpr Allowance ForNumbers{1, Limit::UnrolledNumberPasses,
                               Limit::UnrolledNumberSteps};

} // namespace

std::vector<Frame::LoopRun::Exit> Frame::LoopRun::run(Paths Entering) {
  llvm::SmallVector<Work, 2> Pending;
  llvm::SmallVector<ThreadId, 4> Running;
  for (const Path &P : Entering) {
    llvm::append_range(Pending, P.S.gpu().pending());
    llvm::append_range(Running, P.S.Now->Running);
  }
  Enclosing &Around = E.stack().enclosing();
  const llvm::SaveAndRestore<llvm::ArrayRef<Work>> Busy(Around.PendingAtLoop,
                                                        Pending);
  const llvm::SaveAndRestore<llvm::ArrayRef<ThreadId>> Company(
      Around.RunningAtLoop, Running);
  {
    auto *&Collected = E.synchronizer().polledFlags();
    const llvm::SaveAndRestore Polling(Collected,
                                       WaitsForThread ? &Polled : Collected);
    if (getsOnePass(Entering))
      runOnce(std::move(Entering));
    else if (Paths Rest = unroll(std::move(Entering)); !Rest.empty())
      summarize(Rest);
  }

  settleWaits();
  for (Exit &One : Exits) {
    E.stack().moveTo(&Header->front());
    if (WaitsForThread && !One.Leaving.S.Facts.get<TimedOut>().Before)
      E.synchronizer().receiveSignal(One.Leaving.S, polledSources());
    if (CutShort && E.tally().Effects != EffectsBefore)
      One.Leaving.S.editGpu().doubtAll();
  }
  // All its passes and exits make one wait between them.
  unsigned &Count = E.threads().current().Waits;
  Count = std::min(Count, WaitsBefore + 1);
  return std::move(Exits);
}

/// The second half of the budget is for getting to the end of the program.
bool Frame::LoopRun::isShortOfBudget() const {
  return E.budget().spent() > E.budget().total() / 2;
}

/// Each level of nesting multiplies the passes, so deep loops get just one.
/// So do those of a long computation that cannot meet GPU work.
bool Frame::LoopRun::getsOnePass(const Paths &Entering) const {
  const Enclosing &Around = E.stack().enclosing();
  return Around.Loops > most(Limit::LoopNesting) || isShortOfBudget() ||
         (Around.HostOnlySince &&
          llvm::none_of(
              Entering,
              [&](const Path &P) { return gpuMayBeBusy(E.stack(), P.S); }) &&
          E.budget().exceeds(Limit::HostOnlySteps,
                             E.budget().spent() - *Around.HostOnlySince));
}

/// Reports that iterations are left out, for want of budget or else by `Cap`.
void Frame::LoopRun::reportCut(Limit Cap) {
  E.stack().moveTo(&Header->front());
  E.gaps().notePathsMissing();
  // Each instruction has been seen once. Only these carry a fault from one
  // iteration into the next.
  if (!has(E.functions().traitsOf(L), Traits::Launches | Traits::Copies |
                                          Traits::Frees | Traits::Attaches |
                                          Traits::Hints | Traits::Concurrent |
                                          Traits::Synchronizes))
    return;
  if (isShortOfBudget())
    E.gaps().add(GapKind::Budget,
                 "not every iteration of this loop was followed, because half "
                 "of the budget is spent; raise --budget");
  else
    E.budget().pass(Cap);
}

/// In a summary, `Completed` is the number of the iterations before.
Frame::Region Frame::LoopRun::pass(Paths Entering, std::int32_t Iteration,
                                   Region::Part Runs, const Value &Completed) {
  Agenda Leaving;
  Region R;
  R.Loop = &L;
  R.Runs = Runs;
  R.OpenExits = WaitsForThread && Iteration == CallStack::AnyIteration;
  R.Exits = &Leaving;
  E.stack().moveTo(&Header->front());
  const CallStack::Scope Inside(E.stack(), Iteration);
  bool &InSummary = E.stack().enclosing().InLoopSummary;
  const llvm::SaveAndRestore<bool> Within(
      InSummary, InSummary || Iteration == CallStack::AnyIteration);

  const std::uint64_t FirstAccess = E.memory().tableLog().mark();
  Owner.runRegion(R, Header, std::move(Entering));
  for (Path &P : R.Repeating)
    E.tables().placeNewHandles(P.S);
  for (auto &[Order, Target] : Leaving)
    for (Path &P : Target.Waiting) {
      E.tables().placeNewHandles(P.S);
      Exits.push_back({Target.Block, std::move(P), Completed});
    }
  E.memory().tableLog().dropSince(FirstAccess);
  R.Exits = nullptr;
  LeftAtOnce |= Iteration == 0 && !Leaving.empty();
  llvm::append_range(ExitTests, R.Undecided);
  SeeksEnd |= R.SeeksEnd;
  return R;
}

/// The iterations left, judging by how fast an exit test closes in.
std::optional<std::uint64_t> Frame::LoopRun::remaining(const Region &Before,
                                                       const Region &Now) {
  std::optional<std::uint64_t> Least;
  for (auto [Branch, Distance] : Now.Distances)
    if (std::uint64_t Earlier = Before.Distances.lookup(Branch);
        Earlier > Distance)
      Least =
          std::min(Least.value_or(Range::Max), Distance / (Earlier - Distance));
  return Least;
}

bool Frame::LoopRun::hasCounter() const {
  return llvm::any_of(Header->phis(), [](const llvm::PHINode &Phi) {
    return Phi.getType()->isIntegerTy();
  });
}

/// Returns the paths that are still in the loop.
Frame::Paths Frame::LoopRun::unroll(Paths Current) {
  const std::uint64_t FirstStep = E.budget().spent();
  const std::uint64_t PointerStores = E.tally().PointerStores;
  const std::uint64_t ForksBefore = E.tally().Forks;
  const llvm::SaveAndRestore<std::uint64_t> Ring(E.loopHints().Period, 0);
  const llvm::SaveAndRestore<bool> Phase(E.loopHints().TestsRemainder, false);
  Region Before;
  std::optional<std::uint64_t> LeftBefore;
  for (std::uint64_t Done = 1; !Current.empty() && !E.budget().exhausted();
       ++Done) {
    Previous = Current;
    Peeled = static_cast<std::int64_t>(Done);
    Region Now = pass(std::move(Current), static_cast<std::int32_t>(Done - 1));
    Current = std::move(Now.Repeating);

    const Allowance &Allowed = E.tally().Effects != EffectsBefore ? ForGpuCalls
                               : E.tally().PointerStores != PointerStores
                                   ? ForPointerStores
                                   : ForNumbers;
    const std::optional<std::uint64_t> Left = remaining(Before, Now);
    const bool IsLong = llvm::any_of(Now.Distances, [&](const auto &Exit) {
      return Exit.second > most(Allowed.Iterations) * 16;
    });
    const bool Counted =
        Done == 1 ? !Now.Distances.empty() && !IsLong : Left.has_value();
    const std::uint64_t Total = Done + Left.value_or(1);
    const std::uint64_t Each = (E.budget().spent() - FirstStep) / Done;
    const std::uint64_t Steps =
        most(Allowed.Steps) >> (E.stack().enclosing().Loops - 1);
    const bool Cheap = Total <= (Left ? most(Allowed.Iterations)
                                      : most(Limit::UncountedPasses)) +
                                    1 &&
                       Each * Total <= Steps;
    // The search of a table may stop at any row, but ends with the table.
    const bool Searching = Now.SeeksSentinel && &Allowed == &ForNumbers;
    const bool Decided = Counted || !((!Now.Undecided.empty() && !Searching) ||
                                      IsLong || WaitsForThread);
    // A ring of buffers shows its faults only when a slot is used again.
    const bool GoingRound = &Allowed == &ForGpuCalls &&
                            Done <= E.loopHints().Period &&
                            Each * E.loopHints().Period <= Steps;
    // A walk along links that are all known, as in a lookup, is exact.
    const bool IsLongArray =
        Left > most(Limit::UnrolledNumberPasses) && LeftBefore == *Left + 1;
    const bool Walking = &Allowed != &ForGpuCalls && !WaitsForThread &&
                         E.tally().Forks == ForksBefore && !hasCounter() &&
                         !IsLongArray &&
                         Each * Done <= most(Limit::UnrolledPointerSteps);
    LeftBefore = Left;
    if (Done >= Allowed.Peeled && !(Cheap && Decided) && !GoingRound &&
        !Walking)
      break;
    Before = std::move(Now);
  }
  HasPhases = E.loopHints().TestsRemainder &&
              has(E.functions().traitsOf(L), Traits::Synchronizes);
  return Current;
}

void Frame::runLoop(Region &Outer, const llvm::Loop &L, Paths Entering) {
  ++E.stack().enclosing().Loops;
  std::vector<LoopRun::Exit> Exits = LoopRun(*this, L).run(std::move(Entering));
  --E.stack().enclosing().Loops;
  for (LoopRun::Exit &One : Exits)
    route(Outer, std::move(One.Leaving), One.To);
}

} // namespace umguard
