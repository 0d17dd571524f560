#include "runtime/state/StoredPointers.h"

namespace umguard {

/// Returns `Old` itself if it has all the words.
static SharedWords united(const SharedWords &Old,
                          std::span<const PointerArgument> More) {
  static const auto None = std::make_shared<SharedWords::element_type>();
  if (More.empty())
    return Old ? Old : None;
  PointerSet Both;
  for (const PointerArgument &Word : *(Old ? Old : None))
    Both.insert(Word);
  bool Grew = false;
  for (const PointerArgument &Word : More)
    Grew |= Both.insert(Word);
  return Grew ? std::make_shared<SharedWords::element_type>(Both.list()) : Old;
}

void StoredPointers::startFollowing() {
  if (Followers++)
    return;
  for (const Work &W : Queued.model().pending())
    if (W.Kind == WorkKind::Active)
      Cache.addUnfollowed({W.Tag, W.On.Id});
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

/// Notes what a launch that gets to these words may do to their holders.
void StoredPointers::noteWrites(const Writer &Self,
                                std::span<const PointerArgument> Reached,
                                bool CopiesUnseen) {
  // Without PTX, it may store any pointer that it can get to.
  std::vector<PointerArgument> Stored;
  for (PointerArgument Word : Reached) {
    CopiesUnseen |= Word.How.Copied && !Word.isSearched();
    if ((Word.How.Stored || !Word.How.isFromPtx()) &&
        (Word.Value = holderOf(Word.Value).Bytes.Begin))
      Stored.push_back(Word);
  }
  std::map<SharedWords, SharedWords> Grown;
  for (const PointerArgument &Word : Reached) {
    const Holder Of = Word.mayWrite() ? holderOf(Word.Value) : Holder();
    if (!Of.isLive())
      continue;
    HeldPointers &Held = Cache.of(Of);
    Cache.addWriter(Held.Writers, Self);
    if (!Word.How.isFromPtx() && Word.Plain)
      continue;
    Held.LastWrite = Queued.launchCount();
    Held.overwrite(Held.LastWrite + 1);
    const bool Receives =
        !Word.How.isFromPtx() || Word.How.StoredIn || Word.How.CopiedTo;
    if (!Receives || Stored.empty()) {
      Held.Possible = united(Held.Possible, {});
    } else {
      SharedWords &New = Grown[Held.Possible];
      Held.Possible = New = New ? New : united(Held.Possible, Stored);
    }
    // Only a search keeps the list from growing without end.
    const bool TooMany =
        !Word.isSearched() && Held.Possible->size() > MostPossible;
    if (TooMany)
      Held.Possible = united(nullptr, {});
    if (TooMany || (Word.How.CopiedTo && CopiesUnseen))
      Held.GotNumbers = Held.Unseen = true;
  }
}

void StoredPointers::beginLaunch(const LaunchSite &Site) {
  const Writer Self(Site.Tag, Site.On.Id);
  Cache.beginLaunch(Self);
  if (!Site.RunsKernels)
    return;
  if (!Followers)
    return forgetContents();
  if (isFollowing() && !Site.loadsPointers())
    return noteWrites(Self, Site.Arguments, /*CopiesUnseen=*/false);

  PointerWalk Walk(Target, All, Cache, Look::Never);
  if (isFollowing())
    Walk.run(Site.roots());
  auto IsOutdated = [](const auto &Entry) { return Entry.first->Outdated; };
  if (!isFollowing() || !Site.RootsComplete || Walk.Found.Unread ||
      Walk.OnlyPossible > MostPossible ||
      std::ranges::any_of(Walk.Searched, IsOutdated)) {
    forgetContents();
    return Cache.addUnfollowed(Self);
  }
  bool CopiesUnseen = false;
  for (const auto &[Held, Conclusive] : Walk.Searched) {
    CopiesUnseen |= Held->Unseen;
    if (Held->awaitsLaunch()) {
      Cache.addWriter(Held->Writers, Self);
      Held->Latest = HeldPointers::Copy::AheadOfWriters;
    }
  }
  noteWrites(Self, Walk.Seen.list(), CopiesUnseen);
}

} // namespace umguard
