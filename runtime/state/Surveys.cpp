#include "runtime/state/Surveys.h"

namespace umguard {

static SharedWords possibleIn(const HeldPointers &Held) {
  return Held.Possible && !Held.Possible->empty() ? Held.Possible : nullptr;
}

bool Surveys::stillHolds(const Survey &Old) {
  Allowance Own;
  return std::ranges::all_of(Old.Holders, [&](const Survey::Searched &Each) {
    HeldPointers &Held = Cache.of(Each.Of);
    return Cache.refresh(Each.Of, Held, Look::Never, Own) <=
               PointerCache::Reading::Needless &&
           !Held.GotNumbers && Held.Latest == HeldPointers::Copy::Landed &&
           Held.Revision == Each.Revision && possibleIn(Held) == Each.Possible;
  });
}

std::shared_ptr<const Survey>
Surveys::from(std::span<const PointerArgument> Words) {
  constexpr std::size_t LongWalk = 32, MostKept = 16;

  std::vector<PointerArgument> Roots;
  for (const PointerArgument &Word : Words)
    if (const Range To = All.find(Word.Value).Bytes;
        Word.isSearched() && (Word.Declared || !To.empty()))
      Roots.emplace_back(Word).Value = To.empty() ? Word.Value : To.Begin;
  const auto Old = std::ranges::find_if(
      Kept, [&](const auto &Each) { return Each->Roots == Roots; });
  if (Old != Kept.end() && stillHolds(**Old))
    return *Old;
  if (Old != Kept.end())
    Kept.erase(Old);

  PointerWalk Walk(Target, All, Cache, Look::Never);
  Walk.run(Roots);
  const std::vector<PointerArgument> Seen = Walk.Seen.list();
  const auto New = std::make_shared<Survey>();
  New->Roots = std::move(Roots);
  for (const auto &[Held, Each] : Walk.Searched)
    New->Holders.push_back({Each.Of, Held, Held->Revision, possibleIn(*Held)});
  for (const PointerArgument &Word : Seen)
    New->Met.push_back(Word.Value);
  New->Effects = KernelEffects(Seen, All, Cache);
  New->Pageable = Walk.Found.Pageable;
  New->OnlyPossible = Walk.OnlyPossible;
  New->Unread = Walk.Found.Unread;
  New->Unsettled = Walk.Found.Unsettled;
  New->MayDangle =
      !Walk.Found.Dangling.empty() || !Walk.Found.PossiblyDangling.empty();

  // A later allocation could give a stale pointer a new meaning.
  if (Seen.size() >= LongWalk && !New->Unread && !New->Unsettled &&
      !Walk.MetStale) {
    if (Kept.size() == MostKept)
      Kept.pop_front();
    Kept.push_back(New);
  }
  return New;
}

void Surveys::forget(Address Start) {
  std::erase_if(Kept, [&](const auto &Each) {
    return std::ranges::binary_search(Each->Met, Start);
  });
}

} // namespace umguard
