#include "runtime/state/PointerCache.h"

#include "runtime/driver/Driver.h"

namespace umguard {

using CopyState = HeldPointers::Copy;

HeldPointers &PointerCache::of(const Holder &Which) {
  const auto [Entry, IsNew] = Contents.try_emplace(Which.Bytes.Begin);
  HeldPointers &Held = Entry->second;
  if (IsNew && Which.Other) {
    const auto Empty = EmptyIn.extract(Which.Bytes.Begin);
    Held.Era = Empty ? Empty.mapped() : 0;
  } else if (IsNew && Which.Managed->Memory.Id > NewestOfPastEras) {
    Held.Era = Era;
  }
  if (std::exchange(Held.Era, Era) != Era) {
    Held.Outdated = Held.Unseen = true;
    Held.Latest = CopyState::Queued;
    Held.Possible.reset();
    Held.LastWrite = std::max(Held.LastWrite, EraBeganAt);
    Held.overwrite(EraBeganAt + 1);
  }
  return Held;
}

void PointerCache::remove(Address Start) {
  Contents.erase(Start);
  EmptyIn.erase(Start);
}

void PointerCache::forgetContents() {
  ++Era;
  EraBeganAt = Queued.launchCount();
  NewestOfPastEras = NewestId;
}

void PointerCache::overwritten(const Holder &To, Transfer By) {
  HeldPointers &Held = of(To);
  const std::uint64_t Time = Held.LastCopy = Queued.launchCount() + 1;
  Held.overwrite(Time);
  if (By == Transfer::Memset && Held.Pointers.empty())
    return;
  Held.Outdated = true;
  Held.Unseen |= By != Transfer::Memset;
  Held.Latest =
      By == Transfer::GraphCopy ? CopyState::Coming : CopyState::Queued;
  Held.LastWrite = Time;
}

void PointerCache::copied(const Holder &To, Address At,
                          std::span<const char> Data) {
  const Range Part = Range::sized(At, Data.size());
  HeldPointers &Held = of(To);
  // The CPU may have written the same pages, which are scanned whole.
  if (To.Managed || Held.Thinned || At % sizeof(Address) != 0 ||
      (Held.Outdated && Part != To.Bytes))
    return overwritten(To, Transfer::Copy);
  if (!Queued.gpuActive() && !Queued.launchesInFlight() && canRead())
    Held.Former.clear();
  Held.replace(Part, Data.data(), Queued.launchCount() + 1, All);
}

void PointerCache::endLaunch(WorkTag Tag) {
  Starting.erase(std::ranges::find(Starting, Tag, &Writer::first));
}

bool PointerCache::anyPending(std::vector<Writer> &Writers) const {
  std::erase_if(Writers, [&](const Writer &Each) {
    return !std::ranges::count(Starting, Each) &&
           std::ranges::none_of(Queued.model().pending(), [&](const Work &W) {
             return Writer(W.Tag, W.On.Id) == Each;
           });
  });
  return !Writers.empty();
}

void PointerCache::addWriter(std::vector<Writer> &To, const Writer &New) const {
  if (std::ranges::count(To, New))
    return;
  // Those that have ended are dropped whenever the list would have to grow.
  if (To.size() == To.capacity())
    anyPending(To);
  To.push_back(New);
}

bool PointerCache::isBusy(HeldPointers &Held) {
  return anyPending(Held.Writers) || anyPending(Unfollowed);
}

bool PointerCache::afford(std::uint64_t Cost, Allowance &Own) {
  if (Cost > Own.Left + Budget)
    return false;
  const std::uint64_t Covered = std::min(Cost, Own.Left);
  Own.Left -= Covered;
  Budget -= Cost - Covered;
  return true;
}

bool PointerCache::read(const Holder &From, HeldPointers &Into,
                        Allowance &Own) {
  constexpr std::uint64_t LeastCost = 16 * KiB;
  const bool NeedsDriver = From.Other && !From.isPinned();
  return (!NeedsDriver || canRead()) &&
         afford(std::max(From.Bytes.size(), LeastCost), Own) &&
         All.read(From, From.Bytes, [&](Range Part, const char *Data) {
           if (Into.scan(Part, Data, All))
             Into.LastLoss = std::max(Into.LastLoss, Into.LastWrite);
         });
}

/// Even a blocking copy may return early. With no work ahead of the copies,
/// waiting for them is short and safe.
bool PointerCache::awaitCopies(Allowance &Own) {
  const Ownership &Model = Queued.model();
  if (!Own.Waited && Model.pending().empty() && !Model.capturing() &&
      Queued.isLaunchingAlone() && canRead())
    Own.Waited = cu::CtxSynchronize() == cu::Success;
  // Another device may have made the copy.
  if (!Own.Waited || Target.Devices.size() != 1)
    return false;
  LandedAt = Queued.launchCount();
  return true;
}

bool PointerCache::isSettled(const Holder &Of, Allowance &Own) {
  // The CPU may write pinned memory at any time.
  if (!Of.isLive() || Of.isPinned() || !Target.Store.Emulated ||
      !Queued.isLaunchingAlone() || !canRead())
    return false;
  if (awaitCopies(Own))
    return true;
  const auto Known = Contents.find(Of.Bytes.Begin);
  return Known != Contents.end() && Known->second.Era == Era &&
         Known->second.Latest == CopyState::Landed &&
         Known->second.LastCopy <= LandedAt && !isBusy(Known->second);
}

PointerCache::Reading PointerCache::refresh(const Holder &Of,
                                            HeldPointers &Held, Look Doubtful,
                                            Allowance &Own) {
  if (Of.Managed && !Target.Store.Emulated)
    return Reading::Failed;
  // The CPU writes pinned memory unseen.
  Held.Outdated |= Of.isPinned() && Held.Launch != Queued.launchCount();
  if (Held.Latest == CopyState::Queued && awaitCopies(Own)) {
    Held.Latest = CopyState::Landed;
    Held.Outdated = true;
  }
  const bool InDoubt = Held.Latest != CopyState::Landed ||
                       (Held.Possible && Doubtful != Look::Never);
  const bool Idle = !Held.awaitsLaunch() && !isBusy(Held);
  const bool Needed = Held.Outdated || (InDoubt && Doubtful == Look::Always);
  const bool WasRead = (Needed || (InDoubt && Idle)) && read(Of, Held, Own);
  if (Of.Managed)
    Pages.pager().takeWrites(Of.Managed->Pages, [&](Range Run) {
      if (Run = Run.within(Of.Bytes); !WasRead && !Run.empty())
        Held.scan(Run, Of.Managed->In->view(Run.Begin), All);
    });
  if (!WasRead && !Needed)
    return Reading::Needless;
  if (!WasRead)
    return canRead() ? Reading::Failed : Reading::Postponed;
  Held.noteFleeting(All);
  Held.Outdated = false;
  Held.Launch = Queued.launchCount();
  if (Idle) {
    Held.Latest = CopyState::Landed;
    Held.Possible.reset();
    Held.Unseen = Held.GotNumbers = false;
  }
  return Reading::Done;
}

} // namespace umguard
