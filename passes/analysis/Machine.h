// What all paths of one analysis share.

#ifndef UMGUARD_PASSES_ANALYSIS_MACHINE_H
#define UMGUARD_PASSES_ANALYSIS_MACHINE_H

#include "passes/analysis/Analysis.h"
#include "passes/analysis/Callbacks.h"
#include "passes/analysis/FindingLog.h"
#include "passes/analysis/Functions.h"
#include "passes/analysis/Gpu.h"
#include "passes/analysis/Threads.h"
#include "passes/analysis/TraceRecorder.h"
#include "passes/rules/UnguardedHint.h"

namespace umguard {

struct Machine {
  Machine(Program &Input, Functions &Code, FootprintCache &Footprints,
          const AnalysisOptions &Options);

  const Platform &platform() const { return Options.Target; }
  bool exhausted() const { return Steps > Options.Budget; }
  /// Records that paths from the current instruction on are missing.
  void giveUp(const std::string &Reason);
  /// Whether the kind of memory behind `Pointer` differs by path, and the
  /// program may have told the kinds apart by tests that were not followed.
  bool mayHaveSorted(const State &S, const Value &Pointer);
  State initialState();
  /// The bytes of a device: `--gpu-memory`, or else one symbol.
  Value deviceSize();

  const llvm::Module &Module;
  const llvm::DataLayout &Layout;
  const AnalysisOptions &Options;
  Functions &Code;
  FootprintCache &Footprints;

  ValueTable Values;
  Memory Mem;
  CallStack Stack;
  FindingLog Log{Stack};
  TraceRecorder Trace{*this};
  WorkTable Works;
  ThreadTable Threads;
  CallbackTable Callbacks;
  HintLedger Hints;
  std::set<Location> AllocationSites, LaunchSites;

  /// The `__managed__` and `__device__` variables, by device-side name.
  std::map<std::string, Value> DeviceVariables;
  /// The functions given to `atexit`, with their arguments.
  std::vector<std::pair<Value, Value>> ExitHandlers;
  /// The work that blocking calls have completed, and the streams that they
  /// have waited for, on any path, in order.
  std::vector<std::pair<WorkTag, HandleId>> Awaited;
  std::vector<Stream> AwaitedStreams;
  /// There is memory that both sides may use. Without any, no work is kept
  /// pending, and all paths merge.
  bool SharesMemory = false;
  /// Every launch gets its kernel's footprint.
  bool Thorough = false;
  /// A launch without one wiped out numbers that its kernel may leave alone.
  bool CutCorners = false;
  /// The managed object that each unknown integer was read from.
  llvm::DenseMap<SymbolId, ObjectId> ReadFrom;
  /// The program sets a variable that limits the devices that CUDA uses.
  bool ChoosesDevices = false;

  std::uint64_t &Steps = Values.Steps;
  /// When the outermost call in progress that cannot reach CUDA began.
  std::optional<std::uint64_t> HostOnlySince;
  /// Counts of undecided branches, of calls to CUDA or a thread library, and of
  /// stores of pointers. Loops and recursion judge their bodies by these.
  std::uint64_t Forks = 0;
  std::uint64_t Effects = 0;
  std::uint64_t PointerStores = 0;
  /// The passes made so far, by loop summary. Those count from 1.
  std::vector<unsigned> LoopPasses{0};
  unsigned LoopNesting = 0;
  /// Some loop around the current instruction is being summarised.
  bool Summarizing = false;
  /// A test of a forgotten number led here, so the path may be impossible.
  bool Guessing = false;
  /// Some path has turned away from here since the selectors below this one
  /// were made.
  SymbolId BypassedSince = 0;

  /// The largest small modulus in the innermost loop so far: the size of a
  /// ring.
  std::uint64_t Period = 0;
  /// How far apart the operands of the latest comparison were, if known.
  std::optional<std::uint64_t> LastDistance;
};

} // namespace umguard

#endif
