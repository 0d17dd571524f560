// The abstract interpreter. It runs a program on all its paths at once, and
// announces what happens to observers. docs/analysis.md follows an example.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_ENGINE_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_ENGINE_H

#include "passes/analysis/engine/Callbacks.h"
#include "passes/analysis/engine/Calls.h"
#include "passes/analysis/engine/FunctionBody.h"
#include "passes/analysis/engine/LoopHints.h"
#include "passes/analysis/engine/Overflows.h"
#include "passes/analysis/engine/PathMerger.h"
#include "passes/analysis/engine/Recoveries.h"
#include "passes/analysis/gpu/HostAccesses.h"
#include "passes/analysis/gpu/Kernels.h"
#include "passes/analysis/gpu/Waits.h"
#include "passes/analysis/gpu/WorkQueue.h"
#include "passes/analysis/solver/PathSolver.h"
#include "passes/analysis/threads/SharedFlags.h"
#include "passes/analysis/threads/Synchronizer.h"
#include "passes/summary/PendingWork.h"

namespace umguard {

/// What is worked out once for a program, however often it is run.
struct PreparedProgram {
  const llvm::Module &Code;
  const Functions &Summaries;
  const PendingWork &Pending;
  FunctionBodies &Bodies;
  FootprintCache &Footprints;
  /// Carries out a call of a function that has a description.
  DescribedCall CallDescribed;
};

struct EngineOptions {
  Target Machine;
  /// Analyse every kernel that is launched, whether or not an observer asks.
  bool AllFootprints = false;
  /// Follow only the runs with these arguments and an empty environment.
  bool PlainStart = false;
  std::vector<std::string> Arguments = {};
  /// The first integers that it reads from its input are 1, 2, 3 and so on.
  bool SampleInput = false;
  /// Calls that would fail, and are taken to succeed.
  std::set<Location> AssumedToSucceed = {};
  /// Reads of numbers that another thread may or may not have changed by then.
  Loads Unsettled = {};
};

/// Owns the parts of one run, and connects them.
class Engine {
public:
  Engine(const PreparedProgram &Input, const EngineOptions &Options,
         Budget &Steps);
  Engine(const Engine &) = delete;
  Engine &operator=(const Engine &) = delete;

  /// Before the first instruction of the program.
  State initialState();

  const PreparedProgram &program() const { return Input; }
  const Functions &functions() const { return Input.Summaries; }
  const EngineOptions &options() const { return Options; }
  const Platform &platform() const { return Options.Machine.Profile; }

  Budget &budget() const { return Values.budget(); }
  ValueTable &values() { return Values; }
  PathSolver &solver() { return Solver; }
  /// For questions that only sharpen the analysis, so that they leave the other
  /// its steps.
  PathSolver &pruner() { return Pruner; }
  Overflows &overflows() { return Wraps; }
  Memory &memory() { return Mem; }
  CallStack &stack() { return Stack; }
  Observers &observers() { return Audience; }
  GapLog &gaps() { return Gaps; }
  Tally &tally() { return Counts; }
  /// Kept only for a program with threads.
  llvm::DenseSet<const llvm::BasicBlock *> &blocksRun() { return BlocksRun; }
  LoopHints &loopHints() { return Hints; }
  const PathMerger &paths() const { return Merger; }

  ThreadTable &threads() { return Threads; }
  JobLog &jobs() { return Jobs; }
  Interleavings &interleavings() { return Pairs; }
  Synchronizer &synchronizer() { return Sync; }

  SharedFlags &sharedFlags() { return Flags; }
  Teams &teams() { return Crew; }
  HandleTables &tables() { return Tables; }
  Coverage &coverage() { return Judge; }

  const WorkTable &works() const { return Works; }
  WorkQueue &queue() { return Queue; }
  Waits &waits() { return Waiting; }
  Kernels &kernels() { return Launches; }
  HostAccesses &accesses() { return Accesses; }

  HandedObjects &handed() { return Objects; }
  Callbacks &callbacks() { return HandedOut; }
  Calls &calls() { return Dispatcher; }
  Recoveries &recoveries() { return Failures; }

private:
  const PreparedProgram &Input;
  const EngineOptions &Options;

  ValueTable Values;
  PathSolver Solver{Values};
  PathSolver Pruner{Values, PathSolver::Diligence::Brief};
  Overflows Wraps{Values};
  Memory Mem;
  CallStack Stack;
  Observers Audience;
  GapLog Gaps{Stack};
  Tally Counts;
  LoopHints Hints;
  llvm::DenseSet<const llvm::BasicBlock *> BlocksRun;
  PathMerger Merger{Options.Machine, Mem, Audience};

  WorkTable Works;
  ThreadTable Threads{Mem, Stack};
  JobLog Jobs{Stack, Counts, Values.budget()};
  Interleavings Pairs{Threads, Jobs, Stack, Audience};
  Synchronizer Sync{Threads, Jobs, Pairs, Stack, Works, Mem};
  SharedFlags Flags{Stack};
  Teams Crew{Threads, Stack, Audience};

  HandleTables Tables{Mem, Stack, Threads};
  Coverage Judge{Mem, Stack, Threads, Works, Tables, Solver};

  WorkQueue Queue;
  Waits Waiting{Stack, Audience, Gaps, Counts, Threads, Tables, Judge, Crew};
  Kernels Launches;
  HostAccesses Accesses{Options.Machine, Input.Summaries, Mem,  Stack,
                        Audience,        Threads,         Pairs};

  HandedObjects Objects;
  Callbacks HandedOut{Input.Summaries, Mem, Stack, Objects};
  Calls Dispatcher{*this};
  Recoveries Failures{Input.Summaries, Input.Pending, Input.Bodies, Stack};
};

} // namespace umguard

#endif
