#include "passes/summary/AliasClasses.h"

#include "passes/limits/Limits.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace umguard {

Place AliasClasses::create() {
  Nodes.emplace_back();
  return Nodes.size() - 1;
}

Place AliasClasses::find(Place P) const {
  Place Root = P;
  while (Nodes[Root].Parent)
    Root = Nodes[Root].Parent;
  while (P != Root)
    P = std::exchange(Nodes[P].Parent, Root);
  return Root;
}

AliasClasses::Details &AliasClasses::editDetails(Place P) {
  std::uint32_t &Index = Nodes[P].Detail;
  if (!Index && SpareDetails.empty()) {
    Index = AllDetails.size();
    AllDetails.emplace_back();
  } else if (!Index) {
    Index = SpareDetails.pop_back_val();
  }
  return AllDetails[Index];
}

Place AliasClasses::member(Place P, std::int64_t Offset) {
  P = find(P);
  if (Offset == 0 || P == Unseen)
    return P;
  for (auto [At, Known] : details(P).Members)
    if (At == Offset)
      return Known;
  const Place New = create();
  editDetails(P).Members.emplace_back(Offset, New);
  return New;
}

Place AliasClasses::pointee(Place P) {
  P = find(P);
  if (P == Unseen)
    return P;
  if (!Nodes[P].Pointee) {
    const Place New = create();
    Nodes[P].Pointee = New;
  }
  return Nodes[P].Pointee;
}

bool AliasClasses::linkContainers() {
  using Step = std::pair<std::int64_t, Place>;
  llvm::DenseMap<Place, llvm::SmallVector<Step, 1>> Containers;
  for (Place Whole = 0; Whole < Nodes.size(); ++Whole)
    for (auto [Offset, Part] : details(Whole).Members)
      if (Offset > 0)
        Containers[find(Part)].emplace_back(Offset, Whole);

  std::vector<std::pair<Place, Place>> Links;
  for (Place Part = 0; Part < Nodes.size(); ++Part)
    for (auto [Back, Reached] : details(Part).Members) {
      if (Back >= 0)
        continue;
      // One step may cross several levels of nested structs.
      llvm::SmallSetVector<Step, 4> Level;
      Level.insert({Back, Part});
      for (unsigned Depth = 0; Depth < most(Limit::NestedStructs); ++Depth)
        for (auto [Left, At] : Level.takeVector())
          for (auto [Offset, Whole] : Containers[At])
            if (Left + Offset < 0)
              Level.insert({Left + Offset, Whole});
            else if (Left + Offset == 0 && Whole != find(Reached))
              Links.emplace_back(Whole, Reached);
    }
  for (auto [Whole, Reached] : Links)
    unify(Whole, Reached);
  return !Links.empty();
}

std::vector<Place> AliasClasses::partsOf(Place P) const {
  llvm::SetVector<Place, std::vector<Place>> Parts;
  Parts.insert(find(P));
  for (std::size_t Next = 0; Next < Parts.size(); ++Next)
    for (auto [Offset, Member] : details(Parts[Next]).Members)
      if (Offset > 0)
        Parts.insert(find(Member));
  return Parts.takeVector();
}

llvm::SmallVector<Place> AliasClasses::successors(Place P) const {
  llvm::SmallVector<Place> Next;
  if (Nodes[P].Pointee)
    Next.push_back(find(Nodes[P].Pointee));
  for (auto [Offset, Member] : details(P).Members)
    Next.push_back(find(Member));
  return Next;
}

void AliasClasses::unify(Place A, Place B) {
  llvm::SmallVector<std::pair<Place, Place>, 8> Pairs{{A, B}};
  while (!Pairs.empty()) {
    auto [Kept, Absorbed] = Pairs.pop_back_val();
    Kept = find(Kept);
    Absorbed = find(Absorbed);
    if (Kept == Absorbed)
      continue;
    if (Absorbed == Unseen ||
        (Kept != Unseen && Nodes[Kept].Weight < Nodes[Absorbed].Weight))
      std::swap(Kept, Absorbed);
    const Node Old = std::exchange(Nodes[Absorbed], {.Parent = Kept});
    Nodes[Kept].Weight += Old.Weight;
    if (Old.Pointee)
      Pairs.emplace_back(pointee(Kept), Old.Pointee);
    if (!Old.Detail)
      continue;
    const Details Moved = std::exchange(AllDetails[Old.Detail], {});
    SpareDetails.push_back(Old.Detail);
    if (!Moved.Functions.empty())
      llvm::append_range(editDetails(Kept).Functions, Moved.Functions);
    for (auto [Offset, Member] : Moved.Members)
      Pairs.emplace_back(member(Kept, Offset), Member);
  }
}

} // namespace umguard
