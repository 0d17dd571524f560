#include "runtime/rules/Flags.h"

namespace umguard {

static constexpr ptx::Roots OwnRoot = ptx::rootNumber(0),
                            ManagedRoot = ptx::rootNumber(1),
                            PinnedRoot = ptx::rootNumber(2),
                            DeviceRoot = ptx::rootNumber(3);

bool Flags::maySynchronise(const KernelLaunch &Launch, int Device) {
  const ptx::Traffic *Of = Now.Code.trafficOf(*Launch.Code, Device);
  return !Of || Of->Synchronises;
}

bool Flags::maySynchronise(const LaunchSite &Site) {
  return std::ranges::any_of(Site.Launches, [&](const KernelLaunchRef &Launch) {
    return maySynchronise(*Launch, Site.On.Device);
  });
}

std::optional<ptx::Signals> Flags::signalsOf(const KernelLaunchRef &Launch,
                                             int Device, Range Allocation,
                                             Range Bytes) {
  constexpr std::size_t MostRemembered = 4096;
  if (!maySynchronise(*Launch, Device))
    return ptx::Signals{.Written = true, .Read = true};
  if (Known.size() == MostRemembered)
    Known.clear();
  const auto [Entry, IsNew] = Known.try_emplace({Launch, Bytes});
  auto RootOf = [&](Address Word) -> ptx::Roots {
    const Holder To = Now.Stored.holderOf(Word);
    if (To.Managed)
      return To.Bytes == Allocation ? OwnRoot : ManagedRoot;
    return To.isPinned() ? PinnedRoot : To.Other ? DeviceRoot : 0;
  };
  if (const auto Code = Now.Code.describe(*Launch, Device); IsNew && Code)
    Entry->second = ptx::signalsOf(Code->withRoots(RootOf), Bytes, OwnRoot);
  return Entry->second;
}

Flags::Role Flags::roleIn(const LaunchSite &Site, const Allocation &A,
                          const HostAccess &Use) {
  // A library's results are valid only once its work has ended.
  if (Now.Code.isLibrarys(Site.From.Calls))
    return Role::Data;
  bool AsFlag = false, AsData = false;
  for (const KernelLaunchRef &Launch : Site.Launches) {
    const std::optional<ptx::Signals> Does =
        signalsOf(Launch, Site.On.Device, A.Bytes, Use.Bytes);
    if (!Does)
      return Role::Unknown;
    AsFlag |= Use.Write ? Does->Awaited : Does->Signalled;
    AsData |= Does->Written || (Use.Write && Does->Read);
  }
  return !AsFlag ? Role::Data : AsData ? Role::Mixed : Role::Flag;
}

bool Flags::mayPublish(const LaunchSite &Site, Contact Meanwhile) {
  if (Now.Code.isLibrarys(Site.From.Calls))
    return false;
  return std::ranges::any_of(Site.Launches, [&](const KernelLaunchRef &Launch) {
    const auto Does = signalsOf(Launch, Site.On.Device, {}, {});
    if (!Does)
      return Meanwhile == Contact::Synchronised;
    // Reads of pinned memory are not seen, nor those of a page that is open.
    return Does->Through & PinnedRoot ||
           (Does->Through & ManagedRoot &&
            Meanwhile >=
                (Does->Publishes ? Contact::Touched : Contact::Synchronised));
  });
}

bool Flags::isAtomic(StackRef Calls) {
  const auto [Entry, IsNew] = Atomics.try_emplace(Calls);
  if (IsNew)
    Entry->second = isInAtomic(Now.Reports.frames(Calls));
  return Entry->second;
}

void Flags::read(StackRef Calls, Address At, const LaunchSite &From) {
  if (Polls.contains(Calls))
    return;
  auto &[Addresses, Site] = Lone[Calls];
  Site = &From;
  if (!Addresses.insert(At).second) {
    Polls.insert(Calls);
    Lone.erase(Calls);
  }
}

void Flags::listLoneReads() {
  // A compiler may give the first round of a loop an instruction of its own.
  auto IsOnALineThatPolls = [&](StackRef Calls) {
    const Location Own = Now.Reports.place(Calls).Loc;
    return Own.Line && std::ranges::any_of(Polls, [&](StackRef Poll) {
             const Location Other = Now.Reports.place(Poll).Loc;
             return Other.File == Own.File && Other.Line == Own.Line;
           });
  };
  for (const auto &[Calls, Read] : std::exchange(Lone, {}))
    if (isAtomic(Calls) || IsOnALineThatPolls(Calls))
      Polls.insert(Calls);
    else
      Now.Reports.undecided(Rule::HostGpuRace,
                            "whether this read is atomic or volatile, as it "
                            "must be for a flag of " +
                                Read.second->What,
                            Calls);
}

} // namespace umguard
