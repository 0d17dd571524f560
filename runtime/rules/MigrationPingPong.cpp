// migration-ping-pong: the same page goes to a kernel and back, over and over.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <unordered_map>
#include <utility>

namespace umguard {
namespace {

class MigrationPingPong final : public Observer {
public:
  using Observer::Observer;

  void willLaunch(const LaunchSite &Site) override {
    if (Site.RunsKernels)
      for (const PointerArgument &Word :
           reachableFrom(Now.Memory, Site.Arguments))
        Histories[pointee(Now.Memory, Word)->Memory.Id].ReachedBy = &Site;
  }

  bool needsEveryFault() const override { return true; }

  void opened(Allocation &A, const HostAccess &Use, Range, Access) override {
    History &Past = Histories[A.Memory.Id];
    const LaunchSite *Site = std::exchange(Past.ReachedBy, nullptr);
    const Address Page = roundDown(Use.Bytes.Begin, pageSize());
    const RangeHints Given = Now.Hinted.hints(Range::sized(Page, 1));
    if (!Site || (Given.ReadMostly && !Use.Write) ||
        Given.reachesRemotely(cu::CpuDevice) ||
        Given.reachesRemotely(A.Where.Device))
      return;
    Past.RoundTrips =
        std::exchange(Past.Page, Page) == Page ? Past.RoundTrips + 1 : 1;
    if (Past.RoundTrips != ReportedRoundTrips)
      return;
    Violation Seen{
        Rule::MigrationPingPong,
        "the same managed data has gone to " + Site->What + " and back " +
            std::to_string(Past.RoundTrips) + " times in a row",
        {accessNote(A, Use), note(Site->What + " queued", Site->From),
         allocationNote(A)}};
    if (Now.Target.On.migratesInBulk())
      Seen.Notes.push_back({"before Pascal, each launch moves all managed "
                            "memory that the host has touched"});
    Now.report(Seen);
  }

  void freed(Allocation &A) override { Histories.erase(A.Memory.Id); }

private:
  static constexpr unsigned ReportedRoundTrips = 8;

  struct History {
    /// The launch that has reached the allocation since the CPU last did.
    const LaunchSite *ReachedBy = nullptr;
    /// How often in a row the CPU has taken this page back from a kernel.
    Address Page = 0;
    unsigned RoundTrips = 0;
  };
  std::unordered_map<MemoryId, History> Histories;
};

} // namespace

std::unique_ptr<Observer> makeMigrationPingPong(State &Now) {
  return std::make_unique<MigrationPingPong>(Now);
}

} // namespace umguard
