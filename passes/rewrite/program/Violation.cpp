#include "passes/rewrite/program/Violation.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

Rule brokenRule(const PlatformView &On) {
  return On.Target.ConcurrentAccess ? Rule::HostGpuRace
                                    : Rule::HostAccessWhileGpuActive;
}

std::vector<Violation> findViolations(const Snapshot &Now,
                                      const PlatformView &On) {
  std::vector<Violation> All;
  for (const SiteIndex Site : On.Events.sites()) {
    Violation V{Site, {}, {}};
    for (const EventIndex Access : On.Events.eventsAt(Site)) {
      const std::vector<EventIndex> &Pending = On.Events[Access].Conflicts;
      if (!Pending.empty())
        V.Accesses.push_back(Access);
      V.Conflicts.insert(Pending.begin(), Pending.end());
    }
    if (!V.Accesses.empty() &&
        Now.wants(On, brokenRule(On), On.Events.stack(Site).front()))
      All.push_back(std::move(V));
  }
  std::ranges::stable_sort(All, {},
                           [](const Violation &V) { return V.Accesses[0]; });
  return All;
}

std::size_t countConflicts(const EventGraph &Events,
                           const std::set<std::string> &Sites) {
  return llvm::count_if(Events.conflicts(), [&](const auto &Pair) {
    return Sites.contains(Pair.first);
  });
}

bool isPlain(const EventGraph &Events) {
  return llvm::none_of(Events.facts().Events, [](const Event &E) {
    return E.Threaded || E.Device != 0 || E.InCapture ||
           E.Kind == EventKind::HostFunction;
  });
}

bool anyKernelPolls(const EventGraph &Events) {
  return llvm::any_of(Events.facts().Events,
                      [](const Event &E) { return E.PollsHost; });
}

} // namespace umguard::rewrite
