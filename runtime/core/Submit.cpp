// Work that makes the GPU active: memory is closed, the driver is called, and
// only if that succeeds does the work become pending.

#include "runtime/core/Operations.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Text.h"

#include <thread>

namespace umguard {
namespace {

/// Races are looked for in this many launches from each site.
constexpr unsigned WatchedRuns = 8;

constexpr std::chrono::milliseconds Pause(10);
constexpr unsigned MaxPauses = 32;

WorkTag recordSite(Runtime &R, const Submission &Work, Stream On, Origin By) {
  const void *Identity =
      Work.Code ? static_cast<const void *>(Work.Code) : Work.What;
  WorkTag &Tag = R.SiteTags[{By.Calls, Identity, By.Thread}];
  if (!Tag) {
    Site &New = R.Sites.emplace_back();
    New.What = Work.Code ? "kernel " + quote(Work.Code->Name) : Work.What;
    New.From = By;
    Tag = R.Sites.size();
  }
  Site &S = R.site(Tag);
  ++S.Runs;
  S.On = On;
  S.Words.assign(Work.Words.begin(), Work.Words.end());
  S.Touches.assign(Work.Touches.begin(), Work.Touches.end());
  S.Reached.clear();
  if (Work.SiteOut)
    *Work.SiteOut = Tag;
  return R.LatestSite = Tag;
}

/// Follows a launch's pointers, for the checks that need to know its memory.
void trackKernels(Runtime &R, const Submission &Work, WorkTag Tag) {
  Site &S = R.site(Tag);
  // A kernel can reach anything, so nothing is known to be unwritten now.
  if (R.Discarded.boundaries())
    R.Discarded = {};
  const bool WatchesRaces = R.On.ConcurrentAccess && S.Runs <= WatchedRuns &&
                            R.checks(Rule::HostGpuRace);
  if (!WatchesRaces && !R.Counts && !R.checks(Rule::MigrationPingPong))
    return;
  if (R.Counts)
    R.Counts->launch(Work.Code ? Work.Code->Name : "(graph)", S.From.Calls);
  for (Allocation *A : reachableFrom(R, S.Words)) {
    A->ReachedBy = Tag;
    S.Reached.push_back(A->Memory.Id);
    if (WatchesRaces)
      takeSnapshot(R, *A);
    if (R.Counts)
      R.Counts->reach(A->Memory.Id, R.Where.launch(A->Bytes.widened(pageSize()),
                                                   S.On.Device));
  }
}

/// Whether one thread's access meets another's work is up to the scheduler, and
/// a short kernel is rarely met. So a thread with new work is held back, as if
/// that work were slow, while the others run into it.
bool givesOthersTime(Runtime &R, Origin By) {
  R.HasWorkers |= By.Thread != getpid();
  return R.HasWorkers && !R.On.ConcurrentAccess &&
         R.checks(Rule::HostAccessWhileGpuActive) && R.Pauses++ < MaxPauses;
}

} // namespace

cu::Result submit(Runtime &R, const Submission &Work, Forward Launch) {
  const Origin By = Origin::here();
  std::unique_lock Guard(R.Lock);
  const Stream On = R.Names.stream(Work.On);
  if (InHostFunction || R.Model.captureOf(On.Id)) {
    Guard.unlock();
    return Launch();
  }
  const WorkTag Tag = recordSite(R, Work, On, By);
  const bool IsFirst = R.site(Tag).Runs == 1;
  useDevice(R, On.Device, By);
  const std::vector<Passed> Doubtful = checkManagedArguments(R, R.site(Tag));
  R.reclaim(On);
  if (Work.RunsKernels)
    trackKernels(R, Work, Tag);
  ++R.Launching;
  Guard.unlock();

  if (IsFirst && Work.RunsKernels)
    warnOfPageableArguments(R, Tag);
  const cu::Result Status = Launch();

  Guard.lock();
  if (Status == cu::Success) {
    R.Model.enqueue(On, Tag);
    // Other threads may have opened pages meanwhile.
    R.reclaim(On);
    if (R.LastFailedHint.Progress == FailedHint::Since::Waited)
      R.LastFailedHint.Progress = FailedHint::Since::WentOn;
  }
  if (R.takesTurns()) {
    Guard.unlock();
    cu::StreamSynchronize(Work.On.handle());
    Guard.lock();
    R.Changed.notify_all();
  }
  --R.Launching;
  if (Status != cu::Success)
    return Status;
  reportDoubtfulArguments(R, R.site(Tag), Doubtful);
  if (IsFirst && givesOthersTime(R, By)) {
    Guard.unlock();
    std::this_thread::sleep_for(Pause);
  }
  return Status;
}

} // namespace umguard
