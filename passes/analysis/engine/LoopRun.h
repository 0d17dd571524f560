// One run of a loop, from the paths that enter it to those that leave.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_LOOPRUN_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_LOOPRUN_H

#include "passes/analysis/engine/Counters.h"
#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/Frame.h"
#include "passes/analysis/tables/Sweep.h"

#include <deque>

namespace umguard {

class Frame::LoopRun {
public:
  LoopRun(Frame &Owner, const llvm::Loop &L)
      : Owner(Owner), E(Owner.E), L(L), Header(L.getHeader()),
        WaitsForThread(waitsForThread()) {}

  /// A path that has left the loop.
  struct Exit {
    const llvm::BasicBlock *To;
    Path Leaving;
    /// The iterations that it has completed, if it left a summary.
    Value Iterations;
  };

  std::vector<Exit> run(Paths Entering);

private:
  /// A state at the header that covers every later iteration. There is one for
  /// each activity with which the loop comes round.
  struct Summary {
    Path Any;
    LoopSummary Loop;
    /// The number of the iteration that begins, and the variables that follow
    /// from it. Only a loop that calls CUDA or starts threads has them.
    Value Iteration;
    Counters InStep;
    /// `Any` has grown since the last pass from it.
    bool Stale = true;
    /// Where the latest pass from `Any` came back to the header, and the
    /// iterations that it had completed then.
    Paths After = {};
    Value Completed = {};
  };

  // Loops.cpp
  bool isShortOfBudget() const;
  bool getsOnePass(const Paths &Entering) const;
  void reportCut(Limit Cap);
  Region pass(Paths Entering, std::int32_t Iteration,
              Region::Part Runs = Region::Whole, const Value &Completed = {});
  static std::optional<std::uint64_t> remaining(const Region &Before,
                                                const Region &Now);
  bool hasCounter() const;
  Paths unroll(Paths Current);

  // LoopSummaries.cpp
  Summary &begin(const Path &First, const Value &Iteration, Counters InStep);
  void extrapolate(const Path &P, bool Counts);
  bool isImpossible(const PathCondition &Path);
  void spellOutCommonTests(PathCondition &Kept, const PathCondition &New);
  void absorb(Path P, const Summary &From);
  Paths thoseGoingOn(Paths All);
  void runFrom(Summary &S, Region::Part Runs);
  void markStartOfSummary();
  void settle(Region::Part Runs);
  bool beginsAlwaysAlike() const;
  void summarize(const Paths &First);
  void runOnce(Paths Entering);

  // LoopWaits.cpp
  bool waitsForThread() const;
  bool mayGiveUp() const;
  llvm::SmallVector<SignalWait::Source> polledSources() const;
  bool checkExactness();
  void settleWaits();

  Frame &Owner;
  Engine &E;
  const llvm::Loop &L;
  const llvm::BasicBlock *Header;
  const bool WaitsForThread;
  const bool LeavesAtTop = L.isLoopExiting(Header) && !L.isLoopLatch(Header);
  /// The length of each log of waits when the loop began.
  const Waits::Mark FirstWait = E.waits().mark();
  const unsigned WaitsBefore = E.threads().current().Waits;
  /// The conditions of its exits that could go either way.
  llvm::SmallVector<Value, 4> ExitTests;
  bool SeeksEnd = false;
  /// Some path left in the first iteration.
  bool LeftAtOnce = false;
  std::vector<Synchronizer::PolledFlag> Polled;
  /// It may wait only in some iterations, as under `if (i % 16 == 15)`. A
  /// summary does not know which, so what one iteration leaves to the next is
  /// in doubt.
  bool HasPhases = false;
  /// Some iterations were not followed.
  bool CutShort = false;
  const std::uint64_t EffectsBefore = E.tally().Effects;
  std::vector<Exit> Exits;
  /// The iterations that ran one by one, and the paths before the last of them.
  std::int64_t Peeled = 0;
  Paths Previous;
  std::optional<Sweep> Across;
  llvm::SmallVector<SymbolId, 2> IterationSymbols;
  std::deque<Summary> Summaries;
};

} // namespace umguard

#endif
