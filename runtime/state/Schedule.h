// The work that the program has queued and not yet waited for, and the calls
// that queued it.

#ifndef UMGUARD_RUNTIME_STATE_SCHEDULE_H
#define UMGUARD_RUNTIME_STATE_SCHEDULE_H

#include "common/ownership/Ownership.h"
#include "runtime/stacks/Stack.h"
#include "runtime/state/Handles.h"
#include "runtime/state/Kernels.h"
#include "runtime/support/FunctionRef.h"

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace umguard {

/// Bytes that a copy or a memset is known to read or write.
struct MemoryAccess {
  Range Bytes;
  bool Write = false;
};

/// Work that makes the GPU active: a kernel, a part of a graph, or a copy or
/// memset of managed memory.
struct Submission {
  StreamArgument On;
  /// One of these names the work.
  const Kernel *Code = nullptr;
  const char *What = nullptr;
  /// It runs kernels, which may touch more than `Accesses`.
  bool RunsKernels = false;
  /// Its number among the parts of a graph.
  unsigned Part = 0;
  std::span<const Kernel *const> Kernels = {};
  std::span<const KernelLaunchRef> Launches = {};
  std::span<const PointerArgument> Arguments = {};
  /// False if it may have further kernels or arguments.
  bool ArgumentsComplete = true;
  std::span<const MemoryAccess> Accesses = {};
  /// As in `TransferEffect`.
  bool DoneByCustom = false;
  /// Receives the site's tag, under the lock and before the work can start.
  WorkTag *SiteOut = nullptr;
};

/// A stack from which one thread submits such work.
struct LaunchSite {
  /// What the ownership model calls the work from here.
  WorkTag Tag = 0;
  /// Such as "kernel 'scale'" or "a copy".
  std::string What;
  /// Null unless the work is one kernel.
  const Kernel *Code = nullptr;
  CallSite From;
  unsigned Runs = 0;

  // These describe the latest run.
  Stream On;
  cu::StreamHandle Handle = nullptr;
  bool RunsKernels = false;
  bool DoneByCustom = false;
  std::vector<KernelLaunchRef> Launches;
  std::vector<PointerArgument> Arguments;
  std::vector<MemoryAccess> Accesses;
  /// The first of the parts that are launched together.
  bool Leads = true;
  /// Pointers to the variables and textures of its kernels, while stored
  /// pointers are followed.
  std::vector<PointerArgument> Variables;
  bool RootsComplete = true;

  /// The arguments and the variables.
  std::vector<PointerArgument> roots() const;
  /// Whether it may get a pointer from memory.
  bool loadsPointers() const;
};

/// The tags of host functions have this bit.
inline constexpr WorkTag HostFunctionBit = WorkTag(1) << 63;
/// One tag, which has this bit too, stands for all the host nodes of a graph.
inline constexpr WorkTag GraphBit = WorkTag(1) << 62;
/// A host node runs under this tag, since it does not know its graph.
inline constexpr WorkTag AnyHostNode = HostFunctionBit | GraphBit;

/// While a thread runs a host node: the sites of those parts of its own graph
/// that may overlap it.
inline constinit thread_local std::span<const WorkTag> PartsBesideHostNode;

/// The caller serialises all use.
class Schedule {
public:
  explicit Schedule(bool Strict) : Model(Strict) {}

  Ownership &model() { return Model; }
  const Ownership &model() const { return Model; }
  Handles &handles() { return Names; }
  Stream stream(StreamArgument On) { return Names.stream(On); }
  /// The same, for a call that adds to the stream. What the whole context has
  /// been told to wait for comes first.
  Stream streamForWork(StreamArgument On);
  /// Makes all later work on the device wait for what the event stands for now.
  void deviceWaitsFor(int Device, HandleId Event);
  bool isCapturing(StreamArgument On);
  /// Whether any pending work may be touching managed memory.
  bool gpuActive() const;

  /// A launch is in flight from before its memory is closed until the driver
  /// has returned, and the model has it. While the CPU and the GPU take turns,
  /// it stays so until the work is done.
  void beginLaunch();
  /// The site of one piece of the work that is being launched.
  LaunchSite &siteFor(const Submission &Work, Stream On, CallSite By);
  /// Tells the model that the driver has accepted the work.
  void enqueue(const LaunchSite &Site);
  /// Makes the events stand for the pending work from `Tag` on `On` too, but
  /// not for what is ahead of that.
  void markWork(WorkTag Tag, Stream On, std::span<const HandleId> Events);
  void endLaunch();
  unsigned launchesInFlight() const { return InFlight; }
  /// Whether the only launch in flight is the calling thread's.
  bool isLaunchingAlone() const { return InFlight == 1 && Launching; }
  std::uint64_t launchCount() const { return Launches; }
  const LaunchSite &site(WorkTag Tag) const { return Sites[Tag - 1]; }
  /// Null before the first launch.
  const LaunchSite *latestSite() const { return Latest; }

  WorkTag newHostFunctionTag() { return HostFunctionBit | ++HostFunctions; }
  void beginHostFunction(WorkTag Tag) { Running.push_back(Tag); }
  void endHostFunction(WorkTag Tag);
  bool hostFunctionRunning() const { return !Running.empty(); }
  bool hostFunctionPending() const;

  /// Calls `Use` with the model as the CPU sees it now: while a host function
  /// runs, the work ahead of it is done and the work behind it has not begun.
  void withPresentModel(FunctionRef<void(const Ownership &)> Use) const;

private:
  Ownership Model;
  Handles Names;
  /// By device, an event that stands for what `deviceWaitsFor` was given.
  std::map<int, HandleId> AwaitedByDevice;
  std::deque<LaunchSite> Sites;
  /// By stack, kernel or other kind of work, part and thread.
  std::map<std::tuple<StackRef, const void *, unsigned, int>, LaunchSite *>
      SitesByOrigin;
  const LaunchSite *Latest = nullptr;
  unsigned InFlight = 0;
  static inline constinit thread_local unsigned Launching = 0;
  std::uint64_t Launches = 0;
  WorkTag HostFunctions = 0;
  std::vector<WorkTag> Running;
};

} // namespace umguard

#endif
