// The facts of an abstract execution, for passes that plan edits.
//
// A trace is a graph of events. Calls are expanded and short loops unrolled, so
// one place in the source may stand behind many events, and an edit there must
// suit them all. Every path that the program can take, as far as it was
// analysed, is a path through the graph.

#ifndef UMGUARD_PASSES_TRACE_TRACE_H
#define UMGUARD_PASSES_TRACE_TRACE_H

#include "common/ownership/Calls.h"
#include "common/ownership/Ownership.h"
#include "common/report/Report.h"
#include "passes/footprint/Footprint.h"

#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace umguard::trace {

/// Each indexes the vector of that name in `Trace`.
using SiteIndex = std::uint32_t;
using AllocationIndex = std::uint32_t;
using StreamIndex = std::uint32_t;
using EventIndex = std::uint32_t;

struct Frame {
  /// Where Clang's line table puts the call or access.
  Location Loc;
  std::string Function;
  /// Where the function's loops around `Loc` begin, innermost first.
  std::vector<Location> Loops;
};

/// Paths share their frames and their callers, since a deep call graph has many
/// through each.
struct CallChain {
  std::shared_ptr<const Frame> Innermost;
  std::shared_ptr<const CallChain> Callers;
};

/// A place in the user's code with its callers. Frames in system headers are
/// left out, as are those outside a thread or host function.
struct Site {
  /// Null if there is no frame.
  std::shared_ptr<const CallChain> Calls;
  /// The event happens inside a system function that the innermost frame calls,
  /// such as `std::copy`, `memcpy`, a Thrust algorithm or one from
  /// `umguard/hints.h`.
  bool InLibrary = false;

  /// Innermost first.
  llvm::SmallVector<const Frame *, 32> frames() const;
};

/// A managed allocation.
struct Allocation {
  std::string Name;
  /// Absent for a `__managed__` variable.
  std::optional<SiteIndex> Site;
  std::optional<std::uint64_t> Size;
  AttachKind Initial = AttachKind::Global;
  /// It stands for several allocations that are live together.
  bool Merged = false;
  /// Code that was not analysed may use it, or a pointer to it was lost.
  bool Escaped = false;
  /// Its program has a function with no body, or a callback that was not
  /// followed. Those may use whatever the program has stored.
  bool BesideUnseenCode = false;
};

struct StreamInfo {
  Stream Model;
  /// Where it was created. Absent for a default stream or one from outside.
  std::optional<SiteIndex> Site;
  bool PerThread = false;
  /// It stands for several streams, or for one that is not known.
  bool Merged = false;
};

struct Use {
  AllocationIndex Allocation = 0;
  bool Reads = false;
  bool Writes = false;
  /// The pointer may also lead elsewhere.
  bool Ambiguous = false;
  /// Where the pointer points in the allocation.
  std::optional<std::int64_t> Offset;
  /// The bytes touched, counted from the start of the allocation.
  std::optional<std::int64_t> Begin, End;
  /// For a kernel: the entry of its footprint. For a library call or a copy:
  /// one whose path names the call's argument. Absent if the memory is merely
  /// reachable from code with an unknown footprint.
  std::optional<PointerUse> Through;
};

enum class EventKind : std::uint8_t {
  /// An entry point begins, or paths meet.
  Join,
  Allocate,
  Free,
  HostAccess,
  /// A kernel, a graph or a library routine.
  Launch,
  /// A copy or a memset.
  Transfer,
  /// A call that waits for GPU work.
  Sync,
  Attach,
  Hint,
  DestroyStream,
  /// A host function is queued.
  HostFunction,
};

struct Event {
  EventKind Kind = EventKind::Join;
  /// The events that can come just before. A later one closes a loop.
  std::vector<EventIndex> Predecessors;
  /// Absent for `Join`.
  std::optional<SiteIndex> Site;
  /// The kernel or the API function.
  std::string Name;
  std::optional<StreamIndex> Stream;
  int Device = 0;
  /// Managed memory only.
  std::vector<Use> Uses;

  /// 0 for the main thread.
  unsigned Thread = 0;
  /// Another host thread may be running.
  bool Threaded = false;
  bool InHostFunction = false;
  /// Some stream is being captured.
  bool InCapture = false;
  /// `Launch`, `Transfer`: recorded into a graph, not run.
  bool Captured = false;
  /// `Launch`: a kernel of the user's own. `Uses` is exact if it is complete.
  bool IsKernel = false;
  bool FootprintComplete = false;
  /// `Launch`: it may wait for a store by the host, to memory of any kind.
  bool PollsHost = false;
  /// All that it waits for is in device memory, which only a copy can change.
  bool PollsOnlyDeviceMemory = false;
  /// `Launch`: it is a kernel, and some of its code has no body.
  bool RunsUnseenCode = false;
  /// `Launch`: it may use memory beyond `Uses`, through a pointer of unknown
  /// origin.
  bool HasUnknownPointer = false;
  /// `HostAccess`: it covers many elements, through a bulk routine or an index
  /// that varies.
  bool Sweep = false;
  /// `Hint`: what it asks for, and whether the platform refuses it.
  HintKind Hint = HintKind::Prefetch;
  bool TargetsHost = false;
  bool Fails = false;
  /// `Attach`.
  AttachKind Attach = AttachKind::Global;

  /// `HostAccess`: all the launches and transfers that make it a violation.
  std::vector<EventIndex> Conflicts;
  /// Some of those belong to another thread.
  bool ConflictsAcrossThreads = false;
};

/// What a trace can do without, where it would cost time.
struct Detail {
  /// Otherwise a kernel may be taken to use all that it can reach, and to wait
  /// for nothing.
  bool AllFootprints = true;
  /// Otherwise accesses may be missing while the GPU is idle.
  bool EveryAccess = true;
  /// Otherwise it is given up in a run that grows too long for fix-its.
  bool AnyLength = true;
};

/// Recording this leaves the analysis as it would be without a trace.
inline constexpr Detail ForFixIts = {false, false, false};

struct Trace {
  std::vector<Site> Sites;
  std::vector<Allocation> Allocations;
  std::vector<StreamInfo> Streams;
  /// In the order in which the analysis met them.
  std::vector<Event> Events;
  /// False if a budget ran out, so that some paths are missing.
  bool Complete = true;
};

/// Adds the trace of another program, or of another run.
void append(Trace &To, Trace From);

} // namespace umguard::trace

#endif
