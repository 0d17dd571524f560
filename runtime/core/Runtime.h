// Everything that the runtime knows about one process, and the few steps that
// all of its operations share. Operations.h has the operations.

#ifndef UMGUARD_RUNTIME_CORE_RUNTIME_H
#define UMGUARD_RUNTIME_CORE_RUNTIME_H

#include "common/ownership/Calls.h"
#include "runtime/core/Allocations.h"
#include "runtime/core/Handles.h"
#include "runtime/core/Kernels.h"
#include "runtime/profile/Profile.h"
#include "runtime/report/Reporter.h"

#include <condition_variable>

namespace umguard {

/// Guards a `Runtime`. A fault takes it, and so does a host function, so it is
/// never held across a call that can wait for the program's streams, nor while
/// the runtime touches the program's memory.
class RuntimeLock {
public:
  void lock() {
    Mutex.lock();
    Held = true;
  }
  void unlock() {
    Held = false;
    Mutex.unlock();
  }
  static bool heldByThisThread() { return Held; }

private:
  static inline constinit thread_local bool Held = false;
  std::mutex Mutex;
};

/// Bytes that a copy or a memset is known to read or write.
struct Touch {
  Range Bytes;
  bool Write = false;
};

/// Where a thread queues work that makes the GPU active. The rest describes the
/// latest work from there.
struct Site {
  /// Such as "kernel 'scale'" or "a copy".
  std::string What;
  Origin From;
  Stream On;
  unsigned Runs = 0;
  std::vector<Passed> Words;
  std::vector<Touch> Touches;
  /// The allocations that `Words` lead to, where that was worked out.
  std::vector<MemoryId> Reached;
};

/// A hint that failed, and how far the program has got since.
struct FailedHint {
  enum class Since : std::uint8_t { Nothing, Waited, WentOn };

  const char *Name = nullptr;
  Origin From;
  Since Progress = Since::Nothing;
};

struct GraphPlan;

struct Runtime {
  Runtime(const Options &Opts, Reporter &Reports,
          std::vector<DeviceProbe> Devices, std::unique_ptr<Backing> Chosen);

  // These never change, or guard themselves.
  const Options &Opts;
  const Platform On;
  const std::vector<DeviceProbe> Devices;
  Reporter &Reports;
  const std::unique_ptr<Backing> Store;
  Heap Spaces;
  KernelTable Kernels;

  /// With two copies, the CPU and the GPU cannot both have a page, so under
  /// concurrent access they take turns.
  bool takesTurns() const { return Store->Is.TwoCopies && On.ConcurrentAccess; }
  bool checks(Rule Id) const { return Opts.Rules.contains(Id); }

  /// Reports, and does not return if the run stops at errors.
  void report(const Incident &Seen);

  /// Guards all that follows.
  RuntimeLock Lock;
  Ownership Model;
  Handles Names;
  AllocationTable Memory;
  Pager Pages;

  /// A work tag is an index into these, counted from 1.
  std::deque<Site> Sites;
  std::map<std::tuple<StackRef, const void *, int>, WorkTag> SiteTags;
  Site &site(WorkTag Tag) { return Sites[Tag - 1]; }
  /// The site that last began to queue work, or 0.
  WorkTag LatestSite = 0;
  /// Whether any but the main thread has queued work, and how often a thread
  /// has since been held back after doing so.
  bool HasWorkers = false;
  unsigned Pauses = 0;

  /// Calls that have closed memory for work that the model does not have yet.
  /// While the CPU and the GPU take turns, they last until the work is done.
  unsigned Launching = 0;
  /// Whether the CPU has to wait for its turn with `A`.
  bool busy(const Allocation &A) const {
    return Store->Is.TwoCopies && (A.Busy || (Launching && takesTurns()));
  }
  /// Signalled when that may have changed, and when a host function ends.
  std::condition_variable_any Changed;

  /// The host functions now running, and the memory opened meanwhile.
  std::vector<WorkTag> Running;
  std::set<Address> OpenedForHostFunctions;
  WorkTag HostFunctionCount = 0;
  /// How many may be pending before a thread that queues another waits.
  std::ptrdiff_t HostFunctionRoom = 64;

  std::map<cu::GraphExec, std::shared_ptr<const GraphPlan>> Graphs;
  /// The program's address for each that a graph's copy was given instead.
  std::map<Address, Address> CopyAddresses;

  Residency Where;
  std::optional<Profile> Counts;
  /// The call that discarded each byte, or null.
  RangeMap<const Origin *> Discarded;
  std::map<std::pair<StackRef, int>, Origin> Discards;
  /// Contents that only work which is still pending can have changed since.
  std::map<MemoryId, std::vector<char>> Snapshots;
  std::chrono::milliseconds SnapshotPatience{1000};
  /// How often each faulty instruction was let through alone.
  std::map<StackRef, unsigned> Steps;

  /// The process has begun to run its exit handlers.
  bool Exiting = false;

  FailedHint LastFailedHint;
  /// The first use of each device.
  std::map<int, Origin> DevicesInUse;
  /// Plain device memory and its device, while the device's size is emulated.
  std::map<Address, std::pair<std::uint64_t, int>> DeviceBlocks;
  std::map<int, std::uint64_t> DeviceBytes;
  /// The primary contexts that hold managed memory.
  std::map<int, cu::Context> PrimaryContexts;

  /// Closes what the GPU owns, and what it would own after work on `Next`.
  void reclaim(std::optional<Stream> Next = std::nullopt);
  /// Closes one allocation whoever owns it.
  void close(Allocation &A);
  /// Opens part of one allocation.
  void open(Allocation &A, Range Part, Access Wanted);

  /// To be called when the model has completed some work.
  void completed();

  /// Calls `Use` with the model as the CPU sees it now: while a host function
  /// runs, the work around it is not active.
  void withPresentModel(FunctionRef<void(const Ownership &)> Use) const;
  bool hostFunctionsPending() const;

private:
  void transfer(std::span<const Move> Moves, Toward To);
  void relist(Allocation &A);
};

/// Tags of host functions have this bit.
inline constexpr WorkTag HostFunctionBit = WorkTag(1) << 63;
/// Those that stand for all the host nodes of a graph have this one too. Alone
/// in `Runtime::Running`, the two stand for every such tag.
inline constexpr WorkTag GraphBit = WorkTag(1) << 62;

/// While a thread runs a host node that its graph does not order with all of
/// the graph's work: the site that launched the graph. Otherwise 0.
inline constinit thread_local WorkTag RivalOfHostNode = 0;

// The scenes that findings have in common.

/// "`What` by the main thread".
Scene scene(const std::string &What, Origin By);
Scene allocationScene(const Allocation &A);
Scene pendingScene(const Site &Pending, Stream On);

/// "the host" or a stream, for memory that is not attached globally.
std::string describeAttachment(const Runtime &R, const Allocation &A);
/// Adds the latest attach, if any, and the allocation.
void addAttachmentScenes(Incident &Seen, const Allocation &A);

/// A use-after-free. `Use` is its first scene.
Incident useAfterFree(std::string Message, Scene Use, const Allocation &A);

} // namespace umguard

#endif
