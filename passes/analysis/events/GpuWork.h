// Describes the work that a program gives to the GPU.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_GPUWORK_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_GPUWORK_H

#include "passes/analysis/domain/State.h"
#include "passes/footprint/Footprint.h"

#include <deque>
#include <memory>
#include <string>

namespace umguard {

struct LaunchedAccesses;

/// What GPU work does to one object.
struct DeviceUse {
  ObjectId Object = 0;
  bool Reads = true;
  bool Writes = true;
  /// "Must" if the work dereferences the pointer, and "may" if it merely could.
  Confidence Happens = Confidence::may();
  /// It depends on what the memory held before.
  bool ReadsFirst = false;
  /// The pointer leads to no other object.
  bool SoleTarget = true;
  /// "May" if the object is one of several that are not told apart.
  Confidence Identity = {};
  /// The pointer, with all of its targets.
  Value Pointer = {};
  /// Where the pointer points, and the bytes that are used.
  std::optional<std::int64_t> Offset = {};
  std::optional<std::int64_t> Begin = {};
  std::optional<std::int64_t> End = {};
  /// For a copy or a memset, how many those are.
  Value Length = {};
  /// The entry of the footprint that this comes from, if any.
  std::shared_ptr<const PointerUse> Through = {};
  /// When the pointer leads to this object, if it has several targets.
  Constraint When = {};
  /// For a kernel under concurrent access: what tells the very bytes.
  std::shared_ptr<const LaunchedAccesses> Exact = {};

  /// All the bytes that it may touch, as far as its bounds tell.
  Range bytes() const {
    return {Begin.value_or(Offset.value_or(0)), End ? *End - 1 : Range::Max};
  }
};

/// A kernel calls a function that it finds in a table.
struct TableCall {
  /// The pointer to what holds the table. Undefined for a parameter's bytes.
  Value Object;
  Value Table;
  Confidence Happens;
};

struct GpuWork {
  enum Kind : std::uint8_t {
    Kernel,
    /// A routine of a library, which launches kernels that are out of view.
    Library,
    /// A copy or a memset.
    Transfer,
    HostFunction,
    /// What a call that was passed over may have left pending.
    Skipped,
    /// The stream waits for a value in memory.
    ValueWait,
    /// Nodes of a graph, which are never queued. The event is the one argument.
    EventRecord,
    EventWait,
  };

  bool runsKernels() const { return Is == Kernel || Is == Library; }

  Kind Is = Kernel;
  std::string Name = {};
  std::vector<DeviceUse> Uses = {};
  /// It touches no object but those of `Uses`.
  bool AllTargetsKnown = true;
  /// `Uses` comes from its code or its description, and is not merely all that
  /// it can reach.
  bool FootprintComplete = false;
  /// It may wait for a store by the CPU.
  bool PollsHost = false;
  /// What it waits for may lie outside device memory.
  bool PollsBeyondDevice = false;
  /// It is a kernel that has no body, or calls a function that has none.
  bool RunsUnseenCode = false;
  /// It may be complete when its call returns.
  bool MayBlock = false;
  /// As in `TransferEffect`.
  bool DoneByCustom = false;
  std::vector<TableCall> TableCalls = {};
  /// Where it constructs objects with virtual functions, and where it leaves
  /// pointers to such objects on the device's heap.
  std::vector<Value> Constructs = {}, Publishes = {};
  /// Covers the pointers that it may store, if it stores any.
  Value StoredPointer = {};
  /// What a host function calls.
  Value Function = {};
  llvm::SmallVector<Value, 3> Arguments = {};
};

/// Whether `All` has the same work on the same stream.
inline bool isAmong(const Work &W, llvm::ArrayRef<Work> All) {
  return llvm::any_of(
      All, [&](const Work &One) { return One.Tag == W.Tag && One.On == W.On; });
}

/// Work, with where and by whom it was queued.
struct WorkRecord {
  GpuWork What;
  ContextId At = 0;
  ThreadId Thread = 0;
  /// "May" if its stream is one of several.
  Confidence Stream = {};
};

/// Gives the same tag to the same work from the same calls, whatever the loop
/// iteration, so that the states of a loop converge.
class WorkTable {
public:
  WorkTag intern(ContextId CallPath, WorkRecord Record);
  const WorkRecord &operator[](WorkTag Tag) const { return Records[Tag]; }

private:
  /// Tag 0 is work that only passes ordering on.
  std::deque<WorkRecord> Records{1};
  llvm::DenseMap<std::uint64_t, WorkTag> Tags;
};

} // namespace umguard

#endif
