#include "runtime/core/Launches.h"

#include "runtime/driver/Driver.h"

namespace umguard {

cu::Result Launches::submit(const Submission &Work, Forward Launch) {
  const CallSite By = CallSite::here();
  const std::lock_guard Guard(Now.Lock);
  const Stream On = Now.Queued.streamForWork(Work.On);
  if (InHostFunction || model().captureOf(On.Id))
    return withoutLock(Now.Lock, Launch);

  const LaunchSite &Site = Now.Queued.beginLaunch(Work, On, By);
  Now.Pages.closeForWork(Site);
  Rules.notify(&Observer::willLaunch, Site);
  const cu::Result Status = withoutLock(Now.Lock, Launch);
  if (Status == cu::Success) {
    Now.Queued.enqueue(Site);
    // Other threads may have opened pages meanwhile.
    Now.Pages.closeForWork(Site);
  } else {
    Now.Pages.launchFailed();
  }
  if (Now.Target.takesTurns()) {
    withoutLock(Now.Lock, [&] { cu::StreamSynchronize(Work.On.handle()); });
    Now.Lock.notifyAll();
  }
  Now.Queued.endLaunch();
  if (Status == cu::Success)
    Rules.notify(&Observer::didLaunch, Site);
  return Status;
}

} // namespace umguard
