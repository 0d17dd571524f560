#include "runtime/state/KernelEffects.h"

#include "runtime/state/PointerSet.h"

namespace umguard {

/// Returns `Old` itself if it has all the words.
static SharedWords united(const SharedWords &Old,
                          std::span<const PointerArgument> More) {
  PointerSet Both;
  for (const PointerArgument &Word : *Old)
    Both.insert(Word);
  bool Grew = false;
  for (const PointerArgument &Word : More)
    Grew |= Both.insert(Word);
  return Grew ? std::make_shared<SharedWords::element_type>(Both.list()) : Old;
}

KernelEffects::KernelEffects(std::span<const PointerArgument> Reached,
                             Holders &All, PointerCache &Cache) {
  for (const PointerArgument &Word : Reached) {
    const Handling &How = Word.How;
    const Holder Of = All.find(Word.Value);
    if (How.Stored)
      if (const Range To =
              Of.Bytes.empty() ? All.pageableAround(Word.Value) : Of.Bytes;
          !To.empty())
        Stored.emplace_back(Word).Value = To.Begin;
    if (Of.Bytes.empty())
      continue;
    CopiesNumbers |= How.Copied && !Word.isSearched();
    if (Word.mayWrite() && Of.isLive())
      Writes.push_back(
          {&Cache.of(Of), Word.isSearched(), Word.writesOnlyNumbers(),
           !How.FromPtx || How.StoredIn || How.CopiedTo, How.CopiedTo});
  }
}

void KernelEffects::apply(std::span<const KernelEffects *const> Parts,
                          const Writer &Launch, std::uint64_t Time,
                          bool CopiesUnseen, PointerCache &Cache) {
  static const SharedWords &None =
      *new SharedWords(std::make_shared<SharedWords::element_type>());
  std::vector<PointerArgument> Stored;
  for (const KernelEffects *Part : Parts) {
    Stored.insert(Stored.end(), Part->Stored.begin(), Part->Stored.end());
    CopiesUnseen |= Part->CopiesNumbers;
  }
  // Holders that share a list go on to share one.
  std::map<SharedWords, SharedWords> Grown;
  auto Note = [&](const Write &Each, HeldPointers &Held) {
    Held.LastWrite = Time;
    Held.overwrite(Time + 1);
    if (!Held.Possible)
      Held.Possible = None;
    if (!Each.Receives)
      return;
    // Only a search keeps the list from growing without end.
    const bool TooMany =
        !Each.Searched && Held.Possible->size() + Stored.size() > MostPossible;
    if (TooMany || (Each.CopiedTo && CopiesUnseen))
      Held.GotNumbers = Held.Unseen = true;
    if (TooMany || Stored.empty())
      return;
    SharedWords &New = Grown[Held.Possible];
    Held.Possible = New = New ? New : united(Held.Possible, Stored);
  };
  for (const KernelEffects *Part : Parts)
    for (const Write &Each : Part->Writes) {
      Cache.addWriter(Each.To->Writers, Launch);
      if (!Each.OnlyNumbers)
        Note(Each, *Each.To);
    }
}

} // namespace umguard
