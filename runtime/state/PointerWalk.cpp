#include "runtime/state/PointerWalk.h"

namespace umguard {

void PointerWalk::follow(Address Value, const PointerArgument &Outer) {
  Next.push_back({.Value = Value,
                  .To = Outer.To,
                  .Parameter = Outer.Parameter,
                  .Indirect = true,
                  .How = Outer.How.beyond()});
}

void PointerWalk::search(const Holder &Of, const PointerArgument &Word) {
  HeldPointers &Held = Cache.of(Of);
  const bool Stale = std::exchange(Held.GotNumbers, false);
  Held.Outdated |= Stale;
  if (Stale && !Held.awaitsLaunch())
    Held.Latest = HeldPointers::Copy::AheadOfWriters;

  const auto [Entry, IsNew] = Searched.try_emplace(&Held, Search{Of});
  bool &Conclusive = Entry->second.Conclusive;
  if (IsNew || Stale) {
    using enum PointerCache::Reading;
    const auto Outcome = Cache.refresh(Of, Held, Doubtful, Own);
    Found.Unread |= Outcome == Failed;
    Found.Unsettled |= Outcome == Postponed;
    Conclusive = Outcome == Done && Doubtful == Look::Always;
  }
  for (const auto &[At, Value] : Held.Pointers)
    follow(Value, Word);
  for (const auto &[Value, Until] : Held.Former)
    if (Until > Since)
      follow(Value, Word);
  for (const auto &[Value, Until] : Held.Fleeting)
    if (Until > Since)
      follow(Value, Word);
  Found.Unread |= Held.LastLoss > Since || Held.LastBlindLoss > Since;
  Found.Unsettled |= !Conclusive && Held.Latest != HeldPointers::Copy::Landed;
  if (!Conclusive && Held.Possible &&
      SeenLater.emplace(Held.Possible, Word.How).second)
    Later.emplace_back(Held.Possible, Word);
}

void PointerWalk::visit(const PointerArgument &Word, bool Certain) {
  const Holder Of = All.find(Word.Value);
  if (const Range Host = Of.Bytes.empty() && Word.Indirect
                             ? All.pageableAround(Word.Value)
                             : Range();
      !Host.empty()) {
    Found.Pageable.try_emplace(Host, Word);
    return;
  }
  MetStale |= !Of.isLive();
  if (Of.Bytes.empty()) {
    // It was freed in stream order, or it is pageable, and has no known extent.
    if (Word.isSearched() && Certain && !mayBeManaged(Word.Value))
      Found.Unread |= Doubtful == Look::Always
                          ? !Word.Indirect
                          : Word.Declared && Target.On.PageableAccess;
    return;
  }
  if (!Of.isLive() && Word.Indirect)
    (Certain ? Found.Dangling : Found.PossiblyDangling)
        .try_emplace(Of.Managed->Memory.Id, Word);
  if (Of.Managed && Word.Indirect)
    if (const auto Given = Found.Certain.find(Of.Managed->Memory.Id);
        Given != Found.Certain.end() && !Given->second.Indirect)
      Found.AlsoStored.try_emplace(Given->first, Word);
  PointerArgument Start = Word;
  Start.Value = Of.Bytes.Begin;
  if (!Seen.insert(Start))
    return;
  OnlyPossible += !Certain;
  if (!Of.isLive())
    return;
  if (Of.Managed)
    (Certain ? Found.Certain : Found.Possible)
        .try_emplace(Of.Managed->Memory.Id, Word)
        .first->second.ReadOnly &= Word.ReadOnly;
  if (Word.isSearched())
    search(Of, Word);
}

void PointerWalk::run(std::span<const PointerArgument> Roots) {
  constexpr std::uint64_t CostOfAStep = 512;
  Next.assign(Roots.begin(), Roots.end());
  for (bool Certain = true;; Certain = false) {
    for (; !Next.empty(); Next.pop_front()) {
      if (!Cache.afford(CostOfAStep, Own)) {
        Found.Unread = true;
        return;
      }
      visit(Next.front(), Certain);
    }
    if (Later.empty())
      return;
    for (const auto &[Possible, Outer] : std::exchange(Later, {}))
      for (const PointerArgument &Word : *Possible) {
        follow(Word.Value, Outer);
        Next.back().ReadOnly = Word.ReadOnly;
      }
  }
}

} // namespace umguard
