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
    : On(&On), Concurrent(Now.concurrent()) {}

void SyncCoverage::Waits::add(const PlannedWait &Wait) {
  if (Wait.Before)
    Before.add(*Wait.Before);
  if (Wait.Behind)
    Behind.insert(*Wait.Behind);
}

void SyncCoverage::add(const PlannedWait &Wait) {
  Planned.add(Wait);
  if (!Wait.Always)
    return;
  if (Wait.AlwaysFor)
    return AlwaysForStream.try_emplace(*Wait.AlwaysFor, AlwaysForDevice)
        .first->second.add(Wait);
  AlwaysForDevice.add(Wait);
  for (auto &[Stream, Own] : AlwaysForStream)
    Own.add(Wait);
}

/// The part of `Open` from which a path leads to the access without passing one
/// of the waits.
EventSet SyncCoverage::reaching(const Violation &V, EventSet Open,
                                const Waits &Past) const {
  std::erase_if(Open, [&](EventIndex E) {
    return Past.Behind.contains(*On->Events[E].Site);
  });
  if (Open.empty() || Past.Before.empty())
    return Open;
  EventSet Reached;
  On->Events.walkBack(V.Accesses, Past.Before, [&](EventIndex Earlier) {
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
        (Concurrent && Concurrent->Events.conflicts().contains(
                           {On->Events.siteKey(V.Site),
                            On->Events.siteKey(*On->Events[Index].Site)})) ||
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
    if (!Open.contains(Index))
      Racing[On->Events[Index].Stream].insert(Index);
  for (const auto &[Stream, Own] : Racing) {
    const auto Known =
        Stream ? AlwaysForStream.find(*Stream) : AlwaysForStream.end();
    Open.merge(reaching(V, Own,
                        Known == AlwaysForStream.end() ? AlwaysForDevice
                                                       : Known->second));
  }
  return Open;
}

bool SyncCoverage::covers(const Region &After, const Violation &V,
                          const EventSet &Pending) const {
  return reaching(V, Pending, {Barriers(After), {}}).empty();
}

} // namespace umguard::rewrite
