#include "passes/rewrite/safety/SyncSafety.h"

#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/safety/Locks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

namespace {

/// Whether the `Sync` event proves that `Work`, if it came earlier, has ended.
bool drains(const EventGraph &Events, const Event &Sync, const Event &Work) {
  if (Sync.Kind != EventKind::Sync)
    return false;
  if (Sync.Stream)
    return Sync.Stream == Work.Stream &&
           !Events.facts().Streams[*Sync.Stream].Merged;
  return describeFunction(Sync.Name).Syncs == libraries::Wait::Device &&
         Sync.Device == Work.Device;
}

} // namespace

DeadlockCheck::DeadlockCheck(const Snapshot &Now, const EventGraph &Events)
    : Events(Events), Code(Now, Events) {
  std::set<std::tuple<SiteIndex, std::optional<trace::StreamIndex>, EventKind,
                      std::string, bool>>
      Seen;
  for (const Event &E : Events.facts().Events)
    if ((E.Kind == EventKind::Launch || E.Kind == EventKind::HostFunction) &&
        !E.Captured &&
        Seen.emplace(*E.Site, E.Stream, E.Kind, E.Name, E.PollsHost).second)
      if (std::string Why = Code.whyWaitsForCpu(E);
          !Why.empty() || E.Kind == EventKind::HostFunction)
        Suspects.push_back({&E, std::move(Why)});
}

/// Work on another stream counts unless no event or default stream can join the
/// two.
bool DeadlockCheck::mayDelay(const Event &Work, const Event &Waiter) {
  auto IsSeparate = [&](const Event &E) {
    return E.Stream && !Events.facts().Streams[*E.Stream].Merged &&
           Events.facts().Streams[*E.Stream].Model.Kind ==
               StreamKind::NonBlocking;
  };
  auto IsKnown = [&](const Event &E) {
    return E.Stream && !Events.facts().Streams[*E.Stream].Merged;
  };
  return Work.Stream == Waiter.Stream || !IsKnown(Work) || !IsKnown(Waiter) ||
         !(IsSeparate(Work) || IsSeparate(Waiter)) ||
         Code.anyCall([](const Call &C) {
           return C.Does->HandledBy == libraries::Handler::WaitEvent;
         });
}

/// Looks for blocked work that may still be pending at `From`, and delay it.
std::string DeadlockCheck::whyBlocked(EventIndex From) {
  const Event &Waiter = Events[From];
  if (Code.mayOtherBuildStall())
    return "code that this build leaves out may queue work that waits for the "
           "CPU, so a sync could hang there";
  for (const Suspect &Each : Suspects) {
    const Event &Work = *Each.Work;
    if ((Each.Why.empty() &&
         (Waiter.Kind != EventKind::Sync || !Code.mayNeedLock(Work, Waiter))) ||
        !mayDelay(Work, Waiter))
      continue;
    // The trace does not order the events of threads that run side by side.
    bool IsPending =
        Work.Threaded && Waiter.Threaded && Work.Thread != Waiter.Thread;
    Events.walkBack(From, {}, [&](EventIndex Earlier) {
      const Event &E = Events[Earlier];
      IsPending |=
          E.Kind == Work.Kind && E.Site == Work.Site && E.Stream == Work.Stream;
      return !IsPending && !drains(Events, E, Work);
    });
    if (IsPending)
      return !Each.Why.empty()
                 ? Each.Why
                 : "a host function that is queued before it may need a lock "
                   "that is held here, so a sync could hang; wait before you "
                   "take the lock";
  }
  return "";
}

std::string DeadlockCheck::whySyncMayHang(EventIndex Sync) {
  // `moveToHost` waits only for a stream that it has just created.
  const Event &Waiter = Events[Sync];
  if (Waiter.Stream)
    if (const std::optional<SiteIndex> Created =
            Events.facts().Streams[*Waiter.Stream].Site;
        Created && Events.stack(*Created) == Events.stack(*Waiter.Site))
      return "";
  return whyBlocked(Sync);
}

std::string DeadlockCheck::whyWorkMayStall(EventIndex Work) {
  std::string Why = Code.whyWaitsForCpu(Events[Work]);
  return Why.empty() ? whyBlocked(Work) : Why;
}

std::string whyLaunchMayIntervene(const Snapshot &Now, const EventGraph &Events,
                                  const Violation &V) {
  if (llvm::none_of(V.Accesses, [&](EventIndex Access) {
        return Events[Access].ConflictsAcrossThreads && Events[Access].Threaded;
      }))
    return "";
  for (const EventIndex Index : V.Conflicts)
    // A lock that both sides take may keep the other thread from launching.
    if (const Event &Pending = Events[Index];
        Pending.Threaded && !(holdsLock(Now, Events.stack(V.Site)) &&
                              holdsLock(Now, Events.stack(*Pending.Site))))
      return "another thread may launch " + inQuotes(Pending.Name) +
             " at any time; give each thread its own memory and stream, or use "
             "pinned memory";
  return "";
}

} // namespace umguard::rewrite
