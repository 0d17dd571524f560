#include "runtime/state/ReadAhead.h"

#include "runtime/driver/Driver.h"

#include <algorithm>
#include <utility>

namespace umguard {

const Allocation *ReadAhead::member(Address At) const {
  const Allocation *A = Memory.find(At);
  return A && Small.contains(*A) ? A : nullptr;
}

void ReadAhead::faulted(Address At) {
  const LaunchSite *Site = Queued.latestSite();
  // One launch is no pattern.
  if (!Site || Site->Runs < 2)
    return;
  if (Address &Page = Wanted[Site->Tag]; !Page)
    Page = roundDown(At, pageSize());
  // No work is active now, so this does not wait for any.
  if (!Staging && cu::CtxGetCurrent(&StagingOwner) == cu::Success &&
      StagingOwner) {
    const cu::PrivateCalls Scope;
    if (cu::EventCreate(&Arrived, cu::EventWithoutTiming) == cu::Success)
      cu::MemHostAlloc(&Staging, pageSize(), 0);
  }
}

bool ReadAhead::start(HandleId Event) {
  const LaunchSite *Site = Queued.latestSite();
  if (!Staging || InFlight || !Site || Site->From.Thread != threadId() ||
      Queued.launchesInFlight())
    return false;
  const Ownership &Model = Queued.model();
  auto EndsWithSite = [&](const Work &W) {
    return W.Kind == WorkKind::Active && W.On == Site->On &&
           std::ranges::count(W.CoveringEvents, Event);
  };
  if (Model.pending().empty() || Model.capturing() ||
      !std::ranges::all_of(Model.pending(), EndsWithSite))
    return false;

  // It is wanted again only if the CPU faults on it again.
  const Address Page = std::exchange(Wanted[Site->Tag], 0);
  const Allocation *A = member(Page);
  cu::Context Current = nullptr;
  if (!A || A->Busy || A->Where.Owner != StagingOwner ||
      cu::CtxGetCurrent(&Current) || Current != StagingOwner ||
      !Queued.handles().stillNames(Site->Handle, Site->On) ||
      cu::MemcpyDtoHAsync(addressOf(Staging), Page, pageSize(), Site->Handle) ||
      cu::EventRecord(Arrived, Site->Handle))
    return false;
  InFlight = Page;
  Launches = Queued.launchCount();
  return Valid = true;
}

void ReadAhead::finish(bool Succeeded) {
  const Address Page = std::exchange(InFlight, 0);
  const Allocation *A = member(Page);
  if (!Succeeded || !Valid || Launches != Queued.launchCount() || !A ||
      cu::EventSynchronize(Arrived))
    return;
  Pages.supply(*A, Range::sized(Page, pageSize()), Staging);
  Small.opened(*A);
}

void ReadAhead::forget(cu::Context Owner) {
  Valid = false;
  if (Owner == StagingOwner && Staging)
    cu::MemFreeHost(std::exchange(Staging, nullptr));
}

} // namespace umguard
