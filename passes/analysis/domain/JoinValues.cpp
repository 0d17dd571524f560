// The part of `Join` that joins two values.
#include "passes/analysis/domain/Join.h"
#include "passes/analysis/domain/Lifetime.h"
#include "passes/analysis/domain/Progression.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

SymbolId Join::side() {
  if (!Side) {
    // What a guess has chosen between is a guess too.
    auto IsForgotten = [&](const Constraint &C) {
      return !Values.info(C.Symbol).Trust.known();
    };
    Side = Values.addSelector(
        {Apart.Mine, Apart.Theirs},
        Confidence::knownIf(llvm::none_of(Apart.Mine, IsForgotten) &&
                            llvm::none_of(Apart.Theirs, IsForgotten)));
    Values.extendGuard(Side, 0, Apart.MoreOfMine);
    Values.extendGuard(Side, 1, Apart.MoreOfTheirs);
  }
  return Side;
}

/// A digest of which of the `Cases` have the objects that `V` leads to, and of
/// when it leads to each.
std::uint64_t Join::shape(const Value &V, const PathCondition &Path,
                          llvm::ArrayRef<Value> Cases) const {
  const llvm::ArrayRef<Value> All = Values.alternatives(V);
  Digest Key(V.Is == Value::Choice ? V.Symbol : 0);
  llvm::SmallVector<std::uint64_t, 4> Places;
  for (unsigned I : Path.feasible(V)) {
    const auto *Case = std::ranges::find(Cases, All[I].Base, &Value::Base);
    // Managed buffers go by their place, so that swapped ones stay in step.
    Places.push_back(Case != Cases.end() &&
                             Mem.kind(Case->Base) == ObjectKind::Managed
                         ? ~std::uint64_t(Case - Cases.begin())
                         : All[I].Base);
    Key.add(Digest(I, Places.back()));
  }
  return llvm::all_equal(Places) && !Places.empty() ? Places.front()
                                                    : Key.key();
}

bool Join::staysInStep(const Value &Mine, const Value &Theirs) {
  if (How != Widen || Mine.Is != Value::Choice || !standsForAny(Mine.Symbol))
    return true;
  if (!Values.info(Mine.Symbol).MayDangle && mayDangle(Mem, Other, Theirs))
    return false;
  const std::uint64_t Shape =
      shape(Theirs, Other.Path, Values.alternatives(Mine));
  return Returned.try_emplace(Mine.Symbol, Shape).first->second == Shape;
}

SymbolId Join::sharedSelector(const Value &Mine, const Value &Theirs,
                              llvm::ArrayRef<Value> Cases) {
  if (standsForAny(Mine.Symbol) && Mine.Is == Value::Choice &&
      staysInStep(Mine, Theirs) &&
      std::ranges::equal(Values.alternatives(Mine), Cases, {}, &Value::Base,
                         &Value::Base))
    return Mine.Symbol;
  const bool IsBlurred = How != Merge || comesFromSummary(Values, Mine) ||
                         comesFromSummary(Values, Theirs);
  const bool Dangles =
      IsBlurred && (isMarkedDangling(Values, Mine) ||
                    (How == Extrapolate ? mayDangle(Mem, Into, Mine)
                                        : mayDangle(Mem, Other, Theirs)));
  Digest Key(shape(Mine, MyPath, Cases), shape(Theirs, Other.Path, Cases),
             Dangles);
  for (const Value &Case : Cases)
    Key.add(Mem.kind(Case.Base) == ObjectKind::Managed ? ~0U : Case.Base);
  SymbolId &Selector = SelectorsByShape[Key.key()];
  if (!Selector)
    Selector = Values.addSymbol({.Bounds = {0, std::ssize(Cases) - 1},
                                 .Is = SymbolInfo::Selector,
                                 .Trust = Confidence::may(),
                                 .MayDangle = Dangles,
                                 .Summary = How == Merge && IsBlurred
                                                ? Values.freshSymbol()
                                                : Loop.Id});
  return Selector;
}

Value Join::joinAggregates(const Value &Mine, const Value &Theirs) {
  Contents A;
  Contents B;
  constexpr std::int64_t Whole = Range::Max / 2;
  for (auto [Bytes, V] : {std::pair(&A, &Mine), std::pair(&B, &Theirs)})
    if (V->Is == Value::Aggregate)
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
  if (Values.budget().exceeds(Pointers ? Limit::GatedPointers
                                       : Limit::GatedNumbers,
                              Cases.size())) {
    Value Any = Arithmetic(Values, Into.Path)
                    .anyOf(Cases, Digest(Values.freshSymbol()), [&] {
                      return Values.choice(side(), {Mine, Theirs});
                    });
    if (Any.Is != Value::Choice)
      return Any;
    Cases = llvm::to_vector<4>(Values.alternatives(Any));
    std::ranges::stable_sort(Cases, {}, [&](const Value &Case) {
      return appearance(Case.Base, Mine, Theirs);
    });
    return Values.choice(sharedSelector(Mine, Theirs, Cases), Cases);
  }

  auto SelectorOf = [](const Value &V) {
    return V.Is == Value::Choice ? V.Symbol : 0;
  };
  if (!SelectorOf(Mine) && !SelectorOf(Theirs))
    return Values.choice(side(), Cases);
  SymbolId &Selector = Selectors[{SelectorOf(Mine), SelectorOf(Theirs)}];
  if (!Selector) {
    llvm::SmallVector<Guard, 2> Guards;
    Confidence Trust;
    for (auto [V, Index] : Sources) {
      Guard &G = Guards.emplace_back(
          Guard{{side(), Range::exactly(V == &Mine ? 0 : 1)}});
      if (SymbolId Earlier = SelectorOf(*V)) {
        G.push_back({Earlier, Range::exactly(Index)});
        Trust &= Values.info(Earlier).Trust;
      }
    }
    Selector = Values.addSelector(std::move(Guards), Trust);
  }
  return Values.choice(Selector, Cases);
}

bool Join::standsForAny(SymbolId S) const {
  return How != Merge && Values.info(S).Summary == Loop.Id;
}

bool Join::subsumes(const Value &Mine, const Value &Theirs) const {
  if (Mine.Is == Value::Choice && !standsForAny(Mine.Symbol))
    return false;
  // An unknown pointer stands for the objects that `limitTargets` has let go.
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
        (Values.isRelevant(New.Base) && Known.size() < most(Limit::Targets)))
      return false;
    Values.loseTrackOf(New);
    return true;
  });
}

/// A sum or a mask is loose, since it says something of the data that the loop
/// went through. A counter is not, and nor is an option that is only assigned.
void Join::noteAccumulation(const Value &Mine, const Value &Theirs) {
  if (Mine.Is != Value::Affine || Mine.Base || !standsForAny(Mine.Symbol) ||
      (Theirs.Is == Value::Affine && Theirs.Symbol == Mine.Symbol))
    return;
  if (llvm::any_of(Other.Path.alternatives(Theirs), [&](const Value &New) {
        return New != Mine && Values.restsOn(New, [&](SymbolId S) {
          return S == Mine.Symbol;
        });
      }))
    Values.markLoose(Mine.Symbol);
}

/// Sorts managed buffers last, and in the order in which a pointer came to have
/// them. Then pointers that are swapped have the same shape.
std::ptrdiff_t Join::appearance(ObjectId Target, const Value &Mine,
                                const Value &Theirs) const {
  auto All = llvm::concat<const Value>(Values.alternatives(Mine),
                                       Values.alternatives(Theirs));
  return Mem.kind(Target) != ObjectKind::Managed
             ? -1
             : std::distance(All.begin(),
                             llvm::find_if(All, [&](const Value &V) {
                               return V.Base == Target;
                             }));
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
    if (!V.Base && !Old.contains(0) && !New.contains(0))
      Group.Bounds = Group.Bounds.without(0);
  }

  limitTargets(Groups, Values);
  std::ranges::stable_sort(Groups, {}, [&](const Progression &Group) {
    return appearance(Group.Base, Mine, Theirs);
  });
  llvm::SmallVector<Value, 2> Cases;
  for (const Progression &Group : Groups)
    Cases.push_back(Group.value([&](Range Bounds) {
      return Values.addSymbol(
          {.Bounds = Bounds,
           .Trust = Confidence::knownIf(!(OnHeap && !Group.Base) &&
                                        !Values.isForgotten(Mine) &&
                                        !Values.isForgotten(Theirs)),
           .IsLoose = Loop.Loosens || Values.info(Mine.Symbol).IsLoose,
           .Summary = Loop.Id});
    }));
  if (Cases.size() <= 1)
    return Cases.empty() ? Mine : Cases.front();
  return Values.choice(sharedSelector(Mine, Theirs, Cases), Cases);
}

Value Join::counter(const Value &Mine, const Value &Theirs) {
  const llvm::SaveAndRestore<bool> Exact(Loop.Loosens, false);
  return value(Mine, Theirs);
}

Value Join::value(const Value &Mine, const Value &Theirs) {
  if (Mine == Theirs || !Theirs.defined())
    return Mine;
  if (Mine.Is == Value::Aggregate || Theirs.Is == Value::Aggregate)
    return joinAggregates(Mine, Theirs);
  if (How == Merge) {
    if (!Mine.defined())
      return Theirs;
    // Locations that were equal on both paths stay equal.
    Value &Known = Gated[Digest(Mine, Theirs).key()];
    if (!Known.defined())
      Known = gate(Mine, Theirs);
    return Known;
  }
  if (How == Widen && !Values.info(Mine.Symbol).IsLoose)
    noteAccumulation(Mine, Theirs);
  if (How == Widen && Mine.defined() && staysInStep(Mine, Theirs) &&
      subsumes(Mine, Theirs))
    return Mine;
  const Value Result = generalize(Mine, Theirs);
  Changed |= Result != Mine;
  return Result;
}

} // namespace umguard
