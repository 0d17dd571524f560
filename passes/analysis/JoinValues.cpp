// The part of `Join` that joins two values.
#include "passes/analysis/Join.h"
#include "passes/analysis/Machine.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

static constexpr std::size_t MaxGatedPointers = 8;
static constexpr std::size_t MaxGatedNumbers = 4;

SymbolId Join::side() {
  if (!Side)
    Side = Values.addSelector({Apart.Mine, Apart.Theirs}, /*Exact=*/true);
  return Side;
}

/// Two values of one shape point into the same object.
std::uint64_t Join::shape(const Value &V, const PathCondition &Path) const {
  const llvm::ArrayRef<Value> All = Values.alternatives(V);
  Digest Key(V.Is == Value::Choice ? V.Symbol : 0);
  llvm::SmallVector<ObjectId, 4> Bases;
  for (unsigned I : Path.feasible(V)) {
    Bases.push_back(All[I].Base);
    Key.add(Digest(I, All[I].Base));
  }
  return llvm::all_equal(Bases) && !Bases.empty() ? Bases.front() : Key.key();
}

bool Join::staysInStep(const Value &Mine, const Value &Theirs) {
  if (How != Widen || Mine.Is != Value::Choice || !standsForAny(Mine.Symbol))
    return true;
  const std::uint64_t Shape = shape(Theirs, Other.Path);
  return Returned.try_emplace(Mine.Symbol, Shape).first->second == Shape;
}

SymbolId Join::sharedSelector(const Value &Mine, const Value &Theirs,
                              llvm::ArrayRef<Value> Cases) {
  if (standsForAny(Mine.Symbol) && Mine.Is == Value::Choice &&
      staysInStep(Mine, Theirs) &&
      std::ranges::equal(Values.alternatives(Mine), Cases, {}, &Value::Base,
                         &Value::Base))
    return Mine.Symbol;
  Digest Key(shape(Mine, MyPath), shape(Theirs, Other.Path));
  for (const Value &Case : Cases)
    Key.add(Case.Base);
  SymbolId &Selector = SelectorsByShape[Key.key()];
  if (!Selector)
    Selector = Values.addSymbol({.Bounds = {0, std::ssize(Cases) - 1},
                                 .Is = SymbolInfo::Selector,
                                 .Summary = Summary});
  return Selector;
}

Value Join::packed(const Value &Mine, const Value &Theirs) {
  Contents A;
  Contents B;
  constexpr std::int64_t Whole = Range::Max / 2;
  for (auto [Bytes, V] : {std::pair(&A, &Mine), std::pair(&B, &Theirs)})
    if (V->Is == Value::Packed)
      Bytes->write(Values, 0, Whole, *V);
    else
      Bytes->write(Values, 0, V->isNull() ? 2 * PointerSize : PointerSize, *V);
  Contents Both;
  joinCells(Both, A, B);
  return Values.pack(Both.Cells);
}

Value Join::gate(const Value &Mine, const Value &Theirs) {
  llvm::SmallVector<Value, 4> Cases;
  llvm::SmallVector<std::pair<const Value *, unsigned>, 4> Sources;
  for (auto [V, Path] :
       {std::pair(&Mine, &MyPath), std::pair(&Theirs, &Other.Path)})
    for (unsigned I : Path->feasible(*V)) {
      Cases.push_back(Values.alternatives(*V)[I]);
      Sources.emplace_back(V, I);
    }
  const bool Pointers =
      Values.holdsAddress(Mine) || Values.holdsAddress(Theirs);
  if (Cases.size() > (Pointers ? MaxGatedPointers : MaxGatedNumbers)) {
    Value Any = Arithmetic(Values, Into.Path)
                    .cover(Cases, Digest(Values.freshSymbol()));
    if (Any.Is == Value::Choice)
      Any.Symbol = sharedSelector(Mine, Theirs, Values.alternatives(Any));
    return Any;
  }

  auto SelectorOf = [](const Value &V) {
    return V.Is == Value::Choice ? V.Symbol : 0;
  };
  if (!SelectorOf(Mine) && !SelectorOf(Theirs))
    return Values.choice(side(), Cases);
  SymbolId &Selector = Selectors[{SelectorOf(Mine), SelectorOf(Theirs)}];
  if (!Selector) {
    llvm::SmallVector<Guard, 2> Guards;
    bool Exact = true;
    for (auto [V, Index] : Sources) {
      Guard &G = Guards.emplace_back(
          Guard{{side(), Range::exactly(V == &Mine ? 0 : 1)}});
      if (SymbolId Earlier = SelectorOf(*V)) {
        G.push_back({Earlier, Range::exactly(Index)});
        Exact &= Values.info(Earlier).Exact;
      }
    }
    Selector = Values.addSelector(std::move(Guards), Exact);
  }
  return Values.choice(Selector, Cases);
}

bool Join::standsForAny(SymbolId S) const {
  return How != Merge && Values.info(S).Summary == Summary;
}

bool Join::subsumes(const Value &Mine, const Value &Theirs) const {
  if (Mine.Is == Value::Choice && !standsForAny(Mine.Symbol))
    return false;
  // An unknown pointer stands for the objects that `thin` has let go.
  const llvm::ArrayRef<Value> Known = Values.alternatives(Mine);
  const bool Open = !Known[0].Base && standsForAny(Known[0].Symbol) &&
                    MyPath.range(Known[0]).full();
  return llvm::all_of(Other.Path.alternatives(Theirs), [&](const Value &New) {
    bool Found = false;
    for (const Value &Old : Known) {
      if (Old.Base != New.Base)
        continue;
      Found = true;
      if (Old == New ||
          (!Old.Symbol && Other.Path.range(New).single() == Old.Offset))
        return true;
      if (standsForAny(Old.Symbol) && New.Scale % Old.Scale == 0 &&
          (New.Offset - Old.Offset) % Old.Scale == 0 &&
          MyPath.range(Old).contains(Other.Path.range(New)))
        return true;
    }
    if (Found || !Open ||
        (Values.isCherished(New.Base) && Known.size() + 1 < MaxAlternatives))
      return false;
    Values.lose(New);
    return true;
  });
}

Value Join::generalize(const Value &Mine, const Value &Theirs) {
  llvm::SmallVector<Progression, 2> Groups;
  for (const Value &V : MyPath.alternatives(Mine))
    progressionOf(Groups, V.Base).add(V, MyPath.range(V));
  for (const Value &V : Other.Path.alternatives(Theirs)) {
    const bool Known = llvm::any_of(
        Groups, [&](const Progression &P) { return P.Base == V.Base; });
    if (!Known && How == Extrapolate)
      continue;
    Progression &Group = progressionOf(Groups, V.Base);
    const Range Old = Group.Bounds;
    const Range New = Other.Path.range(V);
    Group.add(V, New);
    if (!Known || (How == Widen && Group.Bounds.boolean() && !V.Base))
      continue;
    const bool Below = New.low() < Old.low();
    const bool Above = New.high() > Old.high();
    Group.Bounds = {(How == Widen ? Below : Above) ? Range::Min : Old.low(),
                    (How == Widen ? Above : Below) ? Range::Max : Old.high()};
  }

  thin(Groups, Values);
  llvm::SmallVector<Value, 2> Cases;
  for (const Progression &Group : Groups)
    Cases.push_back(Group.value([&](Range Bounds) {
      return Values.addSymbol({.Bounds = Bounds,
                               .Forgotten = (OnHeap && !Group.Base) ||
                                            Values.isForgotten(Mine) ||
                                            Values.isForgotten(Theirs),
                               .Summary = Summary});
    }));
  if (Cases.size() <= 1)
    return Cases.empty() ? Mine : Cases.front();
  return Values.choice(sharedSelector(Mine, Theirs, Cases), Cases);
}

Value Join::value(const Value &Mine, const Value &Theirs) {
  if (Mine == Theirs || !Theirs.defined())
    return Mine;
  if (Mine.Is == Value::Packed || Theirs.Is == Value::Packed)
    return packed(Mine, Theirs);
  if (How == Merge) {
    if (!Mine.defined())
      return Theirs;
    // Locations that were equal on both paths stay equal.
    Value &Known = Gated[Digest(Mine, Theirs).key()];
    if (!Known.defined())
      Known = gate(Mine, Theirs);
    return Known;
  }
  if (How == Widen && Mine.defined() && staysInStep(Mine, Theirs) &&
      subsumes(Mine, Theirs))
    return Mine;
  const Value Result = generalize(Mine, Theirs);
  Changed |= Result != Mine;
  return Result;
}

} // namespace umguard
