#include "runtime/rules/Observer.h"

#include "runtime/rules/Rules.h"

namespace umguard {

Observers::Observers(State &Now) {
  const Emulation &Target = Now.Target;
  auto Before = std::make_unique<Snapshots>(Now);

  All.push_back(makeUseAfterFree(Now));
  All.push_back(makeMultiGpuFallback(Now));
  All.push_back(makeAsynchronousAccesses(Now));
  All.push_back(makePolls(Now));
  All.push_back(makeSharedDevices(Now));
  All.push_back(makeAllocationDuringCapture(Now));
  All.push_back(makeManagedIpcExport(Now));
  All.push_back(makeVirtualCallAcrossSides(Now));
  if (Target.On.ConcurrentAccess) {
    Now.Stored.startFollowing();
    if (Target.checks(Rule::HostGpuRace))
      All.push_back(makeHostGpuRace(Now, *Before));
    All.push_back(makeUseAfterDiscard(Now));
  } else {
    All.push_back(makeHostAccessWhileGpuActive(Now));
    All.push_back(makeWrongStreamAccess(Now, *Before));
    All.push_back(makeUnguardedHint(Now));
    if (Target.checks(Rule::HostAccessWhileGpuActive))
      All.push_back(makeThreadPauses(Now));
  }
  if (Target.checks(Rule::MigrationPingPong))
    All.push_back(makeMigrationPingPong(Now));
  if (Target.Opts.profiles())
    All.push_back(makeProfiler(Now));
  if (!Target.On.PageableAccess && Target.checks(Rule::GpuAccessToPageable)) {
    All.push_back(makeGpuAccessToPageable(Now));
    All.push_back(makeStoredPageablePointers(Now));
  }
  // Last, so that the rules see an event before it makes a snapshot stale.
  All.push_back(std::move(Before));
}

} // namespace umguard
