#include "passes/rewrite/placement/SyncCoverage.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

/// Whether the two would race even on a device with concurrent access.
static bool races(const EventGraph &Events, const Event &Access,
                  const Event &Pending) {
  if (Pending.HasUnknownPointer)
    return true;
  for (const Use &Host : Access.Uses) {
    if (Events.allocation(Host.Allocation).Escaped &&
        Pending.Kind == EventKind::Launch && !Pending.FootprintComplete)
      return true;
    for (const Use &Gpu : Pending.Uses) {
      const bool Apart = extentOf(Host) && extentOf(Gpu) &&
                         (*Host.End <= *Gpu.Begin || *Gpu.End <= *Host.Begin);
      if (Host.Allocation == Gpu.Allocation && (Host.Writes || Gpu.Writes) &&
          !Apart)
        return true;
    }
  }
  return false;
}

SyncCoverage::SyncCoverage(const Snapshot &Now, const PlatformView &On)
    : On(&On) {
  if (const PlatformView *Concurrent = Now.concurrent())
    Races = conflictingSites(Concurrent->Events);
}

/// The part of `Open` from which a path leads to the access without passing one
/// of the `Waits`.
EventSet SyncCoverage::reaching(const Violation &V, EventSet Open,
                                llvm::ArrayRef<PlannedWait> Waits) const {
  std::vector<Region> Barriers;
  for (const PlannedWait &Wait : Waits) {
    if (Wait.Before)
      Barriers.push_back(*Wait.Before);
    std::erase_if(
        Open, [&](EventIndex E) { return On->Events[E].Site == Wait.Behind; });
  }
  if (Barriers.empty())
    return Open;
  EventSet Reached;
  On->Events.walkBack(V.Accesses, Barriers, [&](EventIndex Earlier) {
    if (Open.contains(Earlier))
      Reached.insert(Earlier);
    return Reached.size() < Open.size();
  });
  return Reached;
}

EventSet SyncCoverage::racing(const Violation &V,
                              const EventSet &Pending) const {
  EventSet Found;
  for (const EventIndex Index : Pending)
    if (On->Target.ConcurrentAccess ||
        Races.contains({On->Events.siteKey(V.Site),
                        On->Events.siteKey(*On->Events[Index].Site)}) ||
        llvm::any_of(V.Accesses, [&](EventIndex Access) {
          return races(On->Events, On->Events[Access], On->Events[Index]);
        }))
      Found.insert(Index);
  return Found;
}

/// A wait that a device with concurrent access skips does not cover a race.
EventSet SyncCoverage::uncovered(const Violation &V) const {
  EventSet Open = reaching(V, V.Conflicts, Planned);
  std::map<std::optional<trace::StreamIndex>, EventSet> Racing;
  for (const EventIndex Index : racing(V, V.Conflicts))
    Racing[On->Events[Index].Stream].insert(Index);
  for (const auto &[Stream, Own] : Racing) {
    std::vector<PlannedWait> Waits = Planned;
    std::erase_if(Waits, [&, Only = Stream](const PlannedWait &Wait) {
      return !Wait.Always || (Wait.AlwaysFor && Wait.AlwaysFor != Only);
    });
    Open.merge(reaching(V, Own, Waits));
  }
  return Open;
}

bool SyncCoverage::covers(const Region &After, const Violation &V,
                          const EventSet &Pending) const {
  return reaching(V, Pending, PlannedWait{After, {}, false, {}}).empty();
}

} // namespace umguard::rewrite
