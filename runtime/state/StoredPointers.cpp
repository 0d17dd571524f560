#include "runtime/state/StoredPointers.h"

#include <array>
#include <functional>

namespace umguard {

void StoredPointers::startFollowing() {
  if (Followers++)
    return;
  for (const Work &W : Queued.model().pending())
    if (W.Kind == WorkKind::Active)
      Cache.addUnfollowed({W.Tag, W.On.Id});
}

void StoredPointers::startFindingPageable() {
  if (Followers)
    forgetContents();
  startFollowing();
  All.Pageable.emplace();
}

void StoredPointers::stopFindingPageable() {
  All.Pageable.reset();
  stopFollowing();
}

void StoredPointers::expectNewMappings() {
  if (All.Pageable)
    All.Pageable->expire();
}

void StoredPointers::add(const Block &New) {
  remove(New.Bytes);
  if (New.Bytes.empty())
    return;
  All.add(New);
  if (New.Kind == BlockKind::Device)
    Cache.addEmpty(New.Bytes.Begin);
}

void StoredPointers::addVariable(const Block &Variable) {
  const Block *Old = holderOf(Variable.Bytes.Begin).Other;
  if (!Old || Old->Bytes != Variable.Bytes || Old->Owner != Variable.Owner)
    add(Variable);
}

void StoredPointers::remove(Range Bytes) {
  for (const Address Start : All.remove(Bytes))
    forget(Start);
}

void StoredPointers::forget(Address Start) {
  Walks.forget(Start);
  Cache.remove(Start);
}

void StoredPointers::forgetContexts() {
  forgetContents();
  All.forgetStreams();
}

void StoredPointers::overwritten(Address At, Transfer By) {
  if (!Followers)
    forgetContents();
  else if (const Holder To = holderOf(At); To.isLive())
    Cache.overwritten(To, By);
}

void StoredPointers::copied(Address At, std::span<const char> Data) {
  expectNewMappings();
  if (!Followers)
    forgetContents();
  else if (const Holder To = holderOf(At); To.isLive())
    Cache.copied(To, At, Data);
}

bool StoredPointers::mayStillChange(Address At) {
  const Holder Of = holderOf(At);
  if (!Of.isLive())
    return false;
  HeldPointers &Held = Cache.of(Of);
  return Queued.hostFunctionPending() || Cache.isBusy(Held) ||
         Held.LastWrite > Queued.launchCount();
}

Reach StoredPointers::follow(std::span<const PointerArgument> Roots,
                             Look Doubtful, std::uint64_t Since) {
  expectNewMappings();
  PointerWalk Walk(Target, All, Cache, Doubtful, Since);
  Walk.run(Roots);
  return std::move(Walk.Found);
}

Reach StoredPointers::follow(const LaunchSite &Site, Look Doubtful) {
  Reach Found = follow(Site.roots(), Doubtful);
  Found.Unread |= !Site.RootsComplete;
  return Found;
}

void StoredPointers::collect(std::span<const PointerArgument> Words,
                             PointerSet &Into) {
  for (PointerArgument Word : Words)
    if (const Range To = holderOf(Word.Value).Bytes; !To.empty()) {
      Word.Value = To.Begin;
      Into.insert(Word);
    }
}

std::vector<char> StoredPointers::settledContents(const Holder &Of, Range Part,
                                                  Allowance &Own) {
  std::vector<char> Bytes;
  auto Append = [&](Range Piece, const char *Data) {
    Bytes.insert(Bytes.end(), Data, Data + Piece.size());
  };
  if (!Cache.isSettled(Of, Own) || !All.read(Of, Part, Append) ||
      Bytes.size() != Part.size())
    Bytes.clear();
  return Bytes;
}

std::shared_ptr<const Survey> StoredPointers::survey(const LaunchSite &Site) {
  expectNewMappings();
  return Walks.from(Site.roots());
}

bool StoredPointers::mayDangle(const LaunchSite &Site) {
  const auto Found = survey(Site);
  return !Site.RootsComplete || Found->MayDangle || Found->Unread ||
         Found->Unsettled;
}

void StoredPointers::beginLaunch(const LaunchSite &Site) {
  const Writer Self(Site.Tag, Site.On.Id);
  Cache.beginLaunch(Self);
  expectNewMappings();
  if (!Site.RunsKernels)
    return;
  if (!Followers)
    return forgetContents();
  if (isFollowing() && !Site.loadsPointers()) {
    const KernelEffects Given(Site.Arguments, All, Cache);
    return KernelEffects::apply(std::array{&Given}, Self, Queued.launchCount(),
                                /*CopiesUnseen=*/false, Cache);
  }

  std::vector<PointerArgument> Roots = Site.roots();
  const auto Found = isFollowing() ? survey(Site) : nullptr;
  auto IsOutdated = [](const auto &Each) { return Each.Held->Outdated; };
  if (!Found || !Site.RootsComplete || Found->Unread ||
      Found->OnlyPossible > MostPossible ||
      std::ranges::any_of(Found->Holders, IsOutdated)) {
    forgetContents();
    return Cache.addUnfollowed(Self);
  }
  bool CopiesUnseen = false;
  for (const Survey::Searched &Each : Found->Holders) {
    CopiesUnseen |= Each.Held->Unseen;
    if (Each.Held->awaitsLaunch()) {
      Cache.addWriter(Each.Held->Writers, Self);
      Each.Held->Latest = HeldPointers::Copy::AheadOfWriters;
    }
  }
  std::erase_if(Roots, std::mem_fn(&PointerArgument::isSearched));
  const KernelEffects Given(Roots, All, Cache);
  KernelEffects::apply(std::array{&Given, &Found->Effects}, Self,
                       Queued.launchCount(), CopiesUnseen, Cache);
}

} // namespace umguard
