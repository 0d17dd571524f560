// host-gpu-race, under concurrent access. A copy's operands are known exactly.
// A kernel is known to use bytes only if they change while it is pending. Any
// other access to memory that it was given is listed as unchecked.

#include "runtime/rules/Notes.h"
#include "runtime/rules/PendingPointers.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <map>
#include <utility>

namespace umguard {
namespace {

class HostGpuRace final : public Observer {
public:
  HostGpuRace(State &Now, Snapshots &Before) : Observer(Now), Before(Before) {}

  void willLaunch(const LaunchSite &Site) override {
    const std::vector<PointerArgument> Words =
        pointersGivenTo(Now, Site, Rule::HostGpuRace);
    Given.add(Site, Words);
    // A launch that failed has left its snapshots behind.
    if (!Now.Queued.gpuActive() && Now.Queued.launchesInFlight() == 1)
      Before.dropAll();
    if (Site.Runs <= WatchedRuns || Site.Runs <= WatchedAgainUntil[Site.Tag])
      for (const PointerArgument &Word : reachableFrom(Now.Memory, Words))
        Before.take(*pointee(Now.Memory, Word));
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

  /// Further accesses to open pages are not seen, so those of a pending copy
  /// are closed again.
  void opened(Allocation &, const HostAccess &Use, Range Pages,
              Access How) override {
    const Range Needed = Use.Bytes.widened(pageSize());
    Now.Queued.withPresentModel([&](const Ownership &Present) {
      for (const Work &W : Present.pending())
        for (const MemoryAccess &Copy : operandsOf(W)) {
          const Range Shared = Copy.Bytes.within(Pages);
          if (Shared.empty() || (!Copy.Write && How == Access::Read))
            continue;
          Now.Pages.watch(Shared.within({0, Needed.Begin}));
          Now.Pages.watch(Shared.within({Needed.End, Shared.End}));
          if (Shared.overlaps(Needed) && !Shared.overlaps(Use.Bytes) && !Use.By)
            listUndecided(Now.Queued.site(W.Tag), Use.stack());
        }
    });
  }

  void workCompleted() override { settleReads(); }
  void exiting() override { settleReads(); }

private:
  using Reach = PendingPointers::Use;

  /// Snapshots are taken for this many launches from a site: its first ones,
  /// and those after the first access that lacked a snapshot.
  static constexpr unsigned WatchedRuns = 8;

  std::span<const MemoryAccess> operandsOf(const Work &W) const {
    // A site describes its latest work only.
    if (W.Kind != WorkKind::Active || Now.Queued.site(W.Tag).On != W.On)
      return {};
    return Now.Queued.site(W.Tag).Accesses;
  }

  const Work *findRace(const Ownership &Present, Allocation &A,
                       const HostAccess &Use) {
    const Work *Suspect = nullptr;
    // It would make only a warning, and must not hide an error.
    const Work *ByCustom = nullptr;
    Reach Strongest = Use.Write ? Reach::None : Reach::Reads;
    for (const Work &W : Present.pending()) {
      for (const MemoryAccess &Copy : operandsOf(W))
        if ((Copy.Write || Use.Write) && Copy.Bytes.overlaps(Use.Bytes)) {
          if (!Now.Queued.site(W.Tag).DoneByCustom)
            return &W;
          ByCustom = &W;
        }
      if (W.Kind != WorkKind::Active)
        continue;
      if (const Reach How = Given.useOf(W, A);
          How > Strongest || (Suspect && How == Strongest)) {
        Strongest = How;
        Suspect = &W;
      }
    }
    if (!Suspect)
      return ByCustom;
    // Inside a host function, the change may be that of work ahead of it.
    if (Strongest == Reach::Latest && !Now.Queued.hostFunctionRunning() &&
        Before.changesSoon(A, Use.Bytes))
      return Suspect;

    const LaunchSite &Site = Now.Queued.site(Suspect->Tag);
    if (unsigned &Until = WatchedAgainUntil[Site.Tag]; !Before.has(A) && !Until)
      Until = Site.Runs + WatchedRuns;
    if (!Use.Write && Before.has(A))
      Reads.try_emplace(A.Bytes.Begin, Read{&Site, Use.stack()});
    else
      listUndecided(Site, Use.stack());
    return ByCustom;
  }

  /// A read was harmless if the kernel has ended with the memory unchanged.
  void settleReads() {
    for (const auto &[Start, Each] : std::exchange(Reads, {})) {
      Allocation *A = Now.Memory.find(Start);
      if (!A || !Before.has(*A) || Before.changed(*A, A->Bytes) ||
          std::ranges::count(Now.Queued.model().pending(), Each.Beside->Tag,
                             &Work::Tag))
        listUndecided(*Each.Beside, Each.Calls);
    }
  }

  void listUndecided(const LaunchSite &Site, StackRef Calls) {
    Now.Reports.undecided(
        Rule::HostGpuRace,
        "whether " + Site.What +
            ", which may be running, uses the bytes that the host touches",
        Calls);
  }

  struct Read {
    const LaunchSite *Beside;
    StackRef Calls;
  };

  Snapshots &Before;
  PendingPointers Given{Now.Queued, Now.Memory};
  std::map<WorkTag, unsigned> WatchedAgainUntil;
  /// By allocation.
  std::map<Address, Read> Reads;
};

} // namespace

std::unique_ptr<Observer> makeHostGpuRace(State &Now, Snapshots &Before) {
  return std::make_unique<HostGpuRace>(Now, Before);
}

} // namespace umguard
