// host-gpu-race, under concurrent access. A copy's operands are known exactly.
// A kernel is known to use bytes only if they change while it is pending.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <map>
#include <set>

namespace umguard {
namespace {

class HostGpuRace final : public Observer {
public:
  HostGpuRace(State &Now, Snapshots &Before) : Observer(Now), Before(Before) {}

  void willLaunch(const LaunchSite &Site) override {
    std::set<MemoryId> &Ids = Reached[Site.Tag] = {};
    if (Site.Runs > WatchedRuns || !Now.Target.checks(Rule::HostGpuRace))
      return;
    for (const PointerArgument &Word :
         reachableFrom(Now.Memory, Site.Arguments)) {
      Allocation &A = *pointee(Now.Memory, Word);
      Ids.insert(A.Memory.Id);
      Before.take(A);
    }
  }

  bool forbids(Allocation &A, const HostAccess &Use) override {
    bool Races = false;
    Now.Queued.withPresentModel([&](const Ownership &Present) {
      const Work *With = Use.Atomic ? nullptr : findRace(Present, A, Use);
      if ((Races = With))
        Now.report(conflict(Rule::HostGpuRace, A, Use,
                            Now.Queued.site(With->Tag), With->On));
    });
    return Races;
  }

private:
  /// Snapshots are taken for this many launches from each site.
  static constexpr unsigned WatchedRuns = 8;

  const Work *findRace(const Ownership &Present, Allocation &A,
                       const HostAccess &Use) {
    const Work *Kernel = nullptr;
    for (const Work &W : Present.pending()) {
      // A site describes its latest work only.
      if (W.Kind != WorkKind::Active || Now.Queued.site(W.Tag).On != W.On)
        continue;
      for (const MemoryAccess &Copy : Now.Queued.site(W.Tag).Accesses)
        if ((Copy.Write || Use.Write) && Copy.Bytes.overlaps(Use.Bytes))
          return &W;
      if (Reached[W.Tag].contains(A.Memory.Id))
        Kernel = &W;
    }
    // Inside a host function, the change may be that of work ahead of it.
    return Kernel && !Now.Queued.hostFunctionRunning() &&
                   Before.changesSoon(A, Use.Bytes)
               ? Kernel
               : nullptr;
  }

  Snapshots &Before;
  std::map<WorkTag, std::set<MemoryId>> Reached;
};

} // namespace

std::unique_ptr<Observer> makeHostGpuRace(State &Now, Snapshots &Before) {
  return std::make_unique<HostGpuRace>(Now, Before);
}

} // namespace umguard
