// host-gpu-race, under concurrent access. A copy's operands are known exactly.
// A kernel is known to use bytes only if they change while it is pending. Any
// other access to memory that it can get to is listed as unchecked, unless it
// is atomic or uses a flag.

#include "runtime/rules/Doubts.h"
#include "runtime/rules/Flags.h"
#include "runtime/rules/Notes.h"
#include "runtime/rules/PendingPointers.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <map>
#include <utility>

namespace umguard {
namespace {

/// The CPU's accesses to each allocation, and whether they write.
using Touches = std::map<std::pair<MemoryId, bool>, StackRef>;

class HostGpuRace final : public DoubtingObserver<Touches> {
public:
  HostGpuRace(State &Now, Snapshots &Before)
      : DoubtingObserver(Now), Before(Before) {}

  void willLaunch(const LaunchSite &Site) override {
    Given.add(Site);
    // A launch that failed has left its snapshots behind.
    if (Site.Leads && !Now.Queued.gpuActive() &&
        Now.Queued.launchesInFlight() == 1)
      Before.dropAll();
    if (Site.Runs <= WatchedRuns || Site.Runs <= WatchedAgainUntil[Site.Tag])
      for (const auto &[Id, Word] :
           Now.Stored.follow(Site, Look::IfIdle).Certain)
        Before.take(*pointee(Now.Memory, Word));
  }

  bool synchronises(Allocation &A, const HostAccess &Use) override {
    const LaunchSite *Partner = nullptr;
    bool InReach = false, Talks = false, OnlyFlag = true;
    for (const Work &W : Now.Queued.model().pending()) {
      if (W.Kind != WorkKind::Active)
        continue;
      const PendingPointers::Answer Known = Given.useOf(W.Tag, W.On, A);
      InReach |= Known.Certain != GpuUse::None || Known.Open || Known.Unread;
      for (const MemoryAccess &Copy : operandsOf(W))
        if (Copy.Bytes.overlaps(A.Bytes)) {
          InReach = true;
          OnlyFlag &= !Copy.Bytes.overlaps(Use.Bytes);
        }
      if (!conflicts(Known.Certain, Use))
        continue;
      Partner = &Now.Queued.site(W.Tag);
      Talks |= Shared.maySynchronise(*Partner);
      OnlyFlag = OnlyFlag && !Use.Atomic && Known.Certain != GpuUse::Earlier &&
                 Shared.roleIn(*Partner, A, Use) == Flags::Role::Flag;
    }
    if (Partner && OnlyFlag) {
      if (!Use.Write && !Use.Spins &&
          Now.Pages.pager().accessAt(Use.Bytes.Begin) == Access::None)
        Shared.read(Use.stack(), Use.Bytes.Begin, *Partner);
    } else if (!InReach ||
               !(Use.Atomic || (Talks && Shared.isAtomic(Use.stack())))) {
      return false;
    }
    SynchronisedAt = Now.Queued.launchCount();
    return true;
  }

  bool forbids(Allocation &A, const HostAccess &Use) override {
    bool Races = false;
    Now.Queued.withPresentModel([&](const Ownership &Present) {
      const Work *With = Use.Atomic ? nullptr : findRace(Present, A, Use);
      if ((Races = With))
        Now.report(conflict(Rule::HostGpuRace, A, Use,
                            Now.Queued.site(With->Tag), With->On));
    });
    TouchedAt = Now.Queued.launchCount();
    // The model takes a host node to be alone in its graph.
    for (const WorkTag Part : PartsBesideHostNode)
      if (const LaunchSite &Site = Now.Queued.site(Part);
          !Races && !Use.Atomic && conflicts(useOf(Part, Site.On, A, Use), Use))
        listUndecided(Site, Use.stack());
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

  void workCompleted() override {
    settleReads();
    Shared.listLoneReads();
    DoubtingObserver::workCompleted();
  }
  void exiting() override {
    settleReads();
    Shared.listLoneReads();
    DoubtingObserver::exiting();
  }

private:
  using GpuUse = PendingPointers::Use;

  /// Snapshots are taken for this many launches from a site: its first ones,
  /// and those after the first access that lacked a snapshot.
  static constexpr unsigned WatchedRuns = 8;

  std::span<const MemoryAccess> operandsOf(const Work &W) const {
    // A site describes its latest work only.
    if (W.Kind != WorkKind::Active || Now.Queued.site(W.Tag).On != W.On)
      return {};
    return Now.Queued.site(W.Tag).Accesses;
  }

  static bool conflicts(GpuUse How, const HostAccess &Use) {
    return How > (Use.Write ? GpuUse::None : GpuUse::Reads);
  }

  /// What the work is known to do with `A`. Whatever more it may do is listed,
  /// now or when it has ended.
  GpuUse useOf(WorkTag Tag, Stream On, const Allocation &A,
               const HostAccess &Use) {
    const PendingPointers::Answer Known = Given.useOf(Tag, On, A);
    if (conflicts(Known.Certain, Use))
      return Known.Certain;
    if (Known.Unread)
      listUnread(Now.Queued.site(Tag), Use.stack());
    else if (Known.Open)
      doubt(Tag, On, Given.rootsOf(Tag, On), Known.Since)
          .try_emplace({A.Memory.Id, Use.Write}, Use.stack());
    return Known.Certain;
  }

  void answer(const LaunchSite &Site, const Reach &Found,
              const Touches &Asked) override {
    for (const auto &[Touch, Calls] : Asked) {
      const auto Word = Found.Certain.find(Touch.first);
      if (Word != Found.Certain.end() &&
          (Touch.second || !Word->second.ReadOnly))
        listUndecided(Site, Calls);
      else if (Found.Unread)
        listUnread(Site, Calls);
    }
  }

  void listUnread(const LaunchSite &Site, StackRef Calls) {
    Now.Reports.undecided(Rule::HostGpuRace,
                          "whether " + Site.What +
                              ", which may be running, gets to what the host "
                              "touches through memory that was not searched",
                          Calls);
  }

  const Work *findRace(const Ownership &Present, Allocation &A,
                       const HostAccess &Use) {
    const Work *Suspect = nullptr;
    // It would make only a warning, and must not hide an error.
    const Work *ByCustom = nullptr;
    GpuUse Strongest = Use.Write ? GpuUse::None : GpuUse::Reads;
    for (const Work &W : Present.pending()) {
      for (const MemoryAccess &Copy : operandsOf(W))
        if ((Copy.Write || Use.Write) && Copy.Bytes.overlaps(Use.Bytes)) {
          if (!Now.Queued.site(W.Tag).DoneByCustom)
            return &W;
          ByCustom = &W;
        }
      if (W.Kind != WorkKind::Active)
        continue;
      if (const GpuUse How = useOf(W.Tag, W.On, A, Use);
          How > Strongest || (Suspect && How == Strongest)) {
        Strongest = How;
        Suspect = &W;
      }
    }
    if (!Suspect)
      return ByCustom;
    // Inside a host function, the change may be that of work ahead of it.
    const LaunchSite &Site = Now.Queued.site(Suspect->Tag);
    if (Strongest == GpuUse::Latest && !Now.Queued.hostFunctionRunning() &&
        Before.changesSoon(A, Use.Bytes)) {
      const char *Excuse = excuseFor(Present, *Suspect, A, Use);
      if (!Excuse)
        return Suspect;
      Now.Reports.undecided(
          Rule::HostGpuRace,
          "whether the bytes that the host touches, and that " + Site.What +
              " changes, are " + Excuse,
          Use.stack());
      return ByCustom;
    }

    if (unsigned &Until = WatchedAgainUntil[Site.Tag]; !Before.has(A) && !Until)
      Until = Site.Runs + WatchedRuns;
    if (!Use.Write && Before.has(A))
      Reads.try_emplace(A.Bytes.Begin, Read{&Site, Use.stack()});
    else
      listUndecided(Site, Use.stack());
    return ByCustom;
  }

  /// Why bytes that change under pending work may not be racing, or null.
  const char *excuseFor(const Ownership &Present, const Work &Suspect,
                        const Allocation &A, const HostAccess &Use) {
    const std::uint64_t Since = Given.useOf(Suspect.Tag, Suspect.On, A).Since;
    const Flags::Contact Contact =
        SynchronisedAt >= Since ? Flags::Contact::Synchronised
        : TouchedAt >= Since    ? Flags::Contact::Touched
                                : Flags::Contact::None;
    for (const Work &W : Present.pending()) {
      if (W.Kind != WorkKind::Active)
        continue;
      const LaunchSite &Site = Now.Queued.site(W.Tag);
      if (Shared.mayPublish(Site, Contact))
        return "complete by the time that a flag says so";
      if (Use.By || !conflicts(Given.useOf(W.Tag, W.On, A).Certain, Use))
        continue;
      if (const Flags::Role Role = Shared.roleIn(Site, A, Use);
          Role != Flags::Role::Data)
        return Role == Flags::Role::Unknown
                   ? "a flag (the kernel has no PTX that can be followed)"
                   : "a flag";
    }
    return nullptr;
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
  PendingPointers Given{Now};
  Flags Shared{Now};
  /// The launch counts at the CPU's latest access, and at the latest that was
  /// atomic or used a flag.
  std::uint64_t TouchedAt = 0, SynchronisedAt = 0;
  std::map<WorkTag, unsigned> WatchedAgainUntil;
  /// By allocation.
  std::map<Address, Read> Reads;
};

} // namespace

std::unique_ptr<Observer> makeHostGpuRace(State &Now, Snapshots &Before) {
  return std::make_unique<HostGpuRace>(Now, Before);
}

} // namespace umguard
