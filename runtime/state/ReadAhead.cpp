#include "runtime/state/ReadAhead.h"

#include "runtime/driver/Driver.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace umguard {

/// The part of `Page` outside which its two versions agree.
static Range difference(Range Page, const char *New, const char *Old) {
  constexpr std::uint64_t Step = 64;
  Range Changed;
  for (std::uint64_t At = 0; At < Page.size(); At += Step)
    if (std::memcmp(New + At, Old + At, Step) != 0)
      Changed = {Changed.empty() ? Page.Begin + At : Changed.Begin,
                 Page.Begin + At + Step};
  return Changed;
}

const Allocation *ReadAhead::member(Address At) const {
  const Allocation *A = Memory.find(At);
  return A && Small.contains(*A) ? A : nullptr;
}

void ReadAhead::faulted(Address At) {
  constexpr unsigned MostTrust = 31;

  const LaunchSite *Site = Queued.latestSite();
  // One launch is no pattern.
  if (!Site || Site->Runs < 2)
    return;
  if (Habit &Of = Habits[Site->Tag]; !Of.Page) {
    Of.Page = roundDown(At, pageSize());
    const bool Confirmed = Of.TestedIn == Site->Runs && Of.Page == Staged;
    Of.Left = Of.Trust = Confirmed ? std::min(2 * Of.Trust + 1, MostTrust) : 0;
  }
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

  Habit &Of = Habits[Site->Tag];
  const Address Page = Of.Page;
  OpensAtOnce = Of.Left > 0;
  if (OpensAtOnce)
    --Of.Left;
  else
    Of = {.Trust = Of.Trust, .TestedIn = Site->Runs};
  Staged = 0;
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

Range ReadAhead::finish(bool Succeeded) {
  const Address Page = std::exchange(InFlight, 0);
  const Allocation *A = member(Page);
  if (!Succeeded || !Valid || Launches != Queued.launchCount() || !A ||
      cu::EventSynchronize(Arrived))
    return {};
  const Range Whole = Range::sized(Staged = Page, pageSize());
  Pages.supply(*A, Whole, Staging);
  Small.opened(*A);
  return OpensAtOnce ? Whole : Range();
}

std::vector<Move>
ReadAhead::withoutUnchanged(std::span<const Move> Uploads) const {
  // The launch that these are for has been counted already.
  const bool Known = Valid && Launches + 1 == Queued.launchCount();
  std::vector<Move> Needed;
  for (Move Each : Uploads) {
    if (Known && Each.Pages == Range::sized(Staged, pageSize()))
      Each.Pages = difference(Each.Pages, Each.In->view(Staged), Staging);
    if (!Each.Pages.empty())
      Needed.push_back(Each);
  }
  return Needed;
}

void ReadAhead::forget(cu::Context Owner) {
  Valid = false;
  if (Owner == StagingOwner && Staging)
    cu::MemFreeHost(std::exchange(Staging, nullptr));
}

} // namespace umguard
