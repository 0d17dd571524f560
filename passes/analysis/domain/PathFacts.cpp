#include "passes/analysis/domain/PathFacts.h"

namespace umguard {

const PathFacts::Entry *PathFacts::find(const Kind &Of) const {
  if (All)
    for (const Entry &One : *All)
      if (One.Of == &Of)
        return &One;
  return nullptr;
}

void PathFacts::put(const Kind &Of, Erased Item) {
  if (!All)
    All = Shared<Entries>(Entries());
  llvm::erase_if(All.edit(), [&](const Entry &One) { return One.Of == &Of; });
  if (Item)
    All.edit().push_back({&Of, std::move(Item)});
}

template <typename Visitor>
void PathFacts::forEachDifference(const PathFacts &Other, Visitor Visit) const {
  if (All == Other.All)
    return;
  auto Compare = [&](const Kind &Of, const Entry *Mine, const Entry *Theirs) {
    const void *A = Mine ? Mine->Item.get() : Of.Initial;
    const void *B = Theirs ? Theirs->Item.get() : Of.Initial;
    if (A != B && !Of.Equal(A, B))
      Visit(Of, A, B);
  };
  if (All)
    for (const Entry &Mine : *All)
      Compare(*Mine.Of, &Mine, Other.find(*Mine.Of));
  if (Other.All)
    for (const Entry &Theirs : *Other.All)
      if (!find(*Theirs.Of))
        Compare(*Theirs.Of, nullptr, &Theirs);
}

bool PathFacts::mayMergeWith(const PathFacts &Other) const {
  bool Apart = false;
  forEachDifference(Other, [&](const Kind &Of, const void *, const void *) {
    Apart |= Of.KeepsPathsApart;
  });
  return !Apart;
}

void PathFacts::join(const PathFacts &Other) {
  PathFacts(*this).forEachDifference(
      Other, [&](const Kind &Of, const void *Mine, const void *Theirs) {
        put(Of, Of.Join(Mine, Theirs));
      });
}

void PathFacts::takeThreadFacts(const PathFacts &Other) {
  PathFacts(*this).forEachDifference(
      Other, [&](const Kind &Of, const void *, const void *) {
        const Entry *Theirs = Other.find(Of);
        if (Of.PerThread)
          put(Of, Theirs ? Theirs->Item : nullptr);
      });
}

} // namespace umguard
