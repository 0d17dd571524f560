// Moves data to the GPU before a launch, and back before a host sweep, where it
// may be on the other side.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/HintPlacement.h"
#include "passes/rewrite/program/Violation.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// Whether the CPU has just written all of the buffer, and a loop of launches
/// follows. Their scattered accesses would then fault on most of it.
bool isWrittenForLoop(const Snapshot &Now, const EventGraph &Events,
                      const Demand &D, const EventSet &Sources) {
  return loopsAround(Now, Events.stack(D.Site)) > 0 &&
         llvm::any_of(Sources, [&](EventIndex Source) {
           const Event &E = Events[Source];
           return E.Kind == EventKind::HostAccess && E.Uses.front().Writes;
         });
}

/// The demands in the order in which to serve them. A sweep at the top of a
/// loop whose data is in place in the first round comes last, since a hint
/// further down may bring the data back for the next round.
std::vector<Demand> planningOrder(const Residency &Where) {
  std::vector<Demand> Demands = Where.demands();
  std::ranges::stable_partition(Demands, [&](const Demand &D) {
    return !D.ByHost || Where.sources({D.Site, D.ByHost, {D.Uses.front()}});
  });
  return Demands;
}

std::string obstacle(const Snapshot &Now, const Residency &Where,
                     const Demand &D, const EventSet &Sources) {
  const EventGraph &Events = Where.events();
  for (const auto &[Index, U] : D.Uses) {
    if (U->Through && U->Through->Indirect &&
        !isWrittenForLoop(Now, Events, D, Sources))
      return "the kernel indexes it indirectly, and may need little of it";
    if (Events[Index].InHostFunction || Events[Index].InCapture)
      return "this runs in a host function or during a capture";
  }
  if (llvm::all_of(D.Uses, [&](const auto &Entry) {
        return Where.isSmall(*Entry.second);
      }))
    return "less than 64 KiB cannot pay for a hint";
  if (D.ByHost && overlapsGpuWork(Events, D))
    return "a kernel may be using it at the same time";
  return "";
}

std::set<int> devicesAt(const EventGraph &Events, const std::string &SiteKey) {
  std::set<int> Devices;
  for (const SiteIndex Site : Events.sites())
    if (Events.siteKey(Site) == SiteKey)
      for (const EventIndex Index : Events.eventsAt(Site))
        Devices.insert(Events[Index].Device);
  return Devices;
}

/// A hint on the default stream waits for the other streams, and they for it.
bool mayStallOtherWork(const EventGraph &Events, const Event &Consumer,
                       const InsertionPoint &At) {
  const bool OwnStream =
      Consumer.Stream && Events.facts().Streams[*Consumer.Stream].Site;
  return anyKernelPolls(Events) ||
         (OwnStream && (Consumer.Threaded || At.Loops > 0));
}

bool offer(Plan &Out, Residency &Where, const Demand &D, const HintSite &S) {
  const EventGraph &Events = Where.events();
  const Event &Consumer = Events[D.Uses.front().first];
  const std::optional<Rematerialized> Stream =
      D.ByHost ? std::nullopt : nameStream(Out.Now, Events, Consumer, S.At);
  if (!D.ByHost && !Stream && mayStallOtherWork(Events, Consumer, S.At))
    return false;
  const std::string For =
      D.ByHost ? "the CPU goes through it" : inQuotes(Consumer.Name) + " runs";
  Insertion Hint = S.At.insert(
      D.ByHost ? "umguard::moveToHost(" : "umguard::prefetchToDevice(",
      D.ByHost ? "Bring the data back in bulk, not one page fault at a time."
               : "Move the data in bulk before " + For + ".");
  Hint.Item = printRange(S.Pointer, S.Range);
  Hint.Tail = streamArgument(Stream) + ");";
  if (S.OnlyIf)
    Hint.Condition = print(*S.OnlyIf);
  Change C;
  C.By = Pass::Prefetch;
  C.Summary = "prefetch " + std::string(S.Range ? "part of " : "") +
              inQuotes(print(S.Pointer)) + " before " + For;
  C.Insertions = {std::move(Hint)};
  C.Verify = [Reaches = reachesMemory(Events, S),
              Served = Events.siteKey(D.Site)](const Snapshot &After,
                                               ChangeId Self) {
    const EventGraph &Edited = After.concurrent()->Events;
    const std::set<int> Devices = devicesAt(Edited, Served);
    return llvm::any_of(Edited.eventsOf(Self),
                        [&](EventIndex Index) {
                          const Event &E = Edited[Index];
                          return E.Kind == EventKind::Hint && !E.TargetsHost &&
                                 !Devices.contains(E.Device);
                        })
               ? "another device is current at the place for the hint"
               : Reaches(After, Self);
  };
  if (!Out.propose(std::move(C)))
    return false;
  Where.recordMove(D, S.At, /*Whole=*/!S.Range);
  return true;
}

std::string whyNotConsidered(const EventGraph &Events, AllocationIndex Memory) {
  bool IsLaunchedOn = false;
  for (const EventIndex Index : Events.eventsOn(Memory)) {
    const Event &E = Events[Index];
    IsLaunchedOn |= E.Kind == EventKind::Launch;
    if (E.Kind == EventKind::Hint) {
      const Position &At = Events.stack(*E.Site).front();
      return At.File && At.File->owners(At.Offset).empty()
                 ? "the program has a hint of its own for it"
                 : "";
    }
  }
  return IsLaunchedOn ? "only graphs use it, or it is in place for each use"
                      : "no kernel is known to use it";
}

/// Gives a reason for each allocation that gets no hint, and for which no
/// prefetch was even considered.
void explainTheRest(Plan &Out, const EventGraph &Events,
                    const std::set<AllocationIndex> &Considered) {
  for (const auto &[Memory, A] : llvm::enumerate(Events.facts().Allocations)) {
    if (Considered.contains(Memory) || Events.eventsOn(Memory).empty())
      continue;
    // A `__managed__` variable is explained at its first use.
    const SiteIndex Site = *Events[Events.eventsOn(Memory).front()].Site;
    if (const std::string Why = whyNotConsidered(Events, Memory); !Why.empty())
      Out.refuse(Pass::Prefetch, Events.stack(Site).front(),
                 "no prefetch of " + inQuotes(A.Name), Why);
  }
}

} // namespace

void planPrefetches(Plan &Out, Residency &Where) {
  const EventGraph &Events = Where.events();
  std::set<AllocationIndex> Considered;
  for (Demand D : planningOrder(Where)) {
    if (Events[D.Uses.front().first].Kind == EventKind::Transfer)
      continue;
    // The user's own hints win, and so a second rewrite adds none.
    std::erase_if(D.Uses, [&](const auto &Entry) {
      return Where.hasHint(Entry.second->Allocation, [](HintKind Kind) {
        return Kind != HintKind::ReadMostly && Kind != HintKind::Unset;
      });
    });
    const std::optional<EventSet> Sources = Where.sources(D);
    if (!Sources)
      continue;
    Considered.merge(D.allocations());
    std::string Why = obstacle(Out.Now, Where, D, *Sources);
    if (Why.empty())
      Why = placeHint(Out.Now, Where, D, *Sources, [&](const HintSite &S) {
        return offer(Out, Where, D, S);
      });
    if (!Why.empty())
      Out.refuse(Pass::Prefetch, Events.stack(D.Site).front(),
                 "no prefetch of " +
                     inQuotes(Events.allocation(*D.allocations().begin()).Name),
                 Why);
  }
  if (Out.Changes.empty())
    explainTheRest(Out, Events, Considered);
}

} // namespace umguard::rewrite
