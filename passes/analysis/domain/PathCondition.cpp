#include "passes/analysis/domain/PathCondition.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace umguard {

static constexpr unsigned MaxDepth = most(Limit::FactDepth);

static Range quotients(const Range &Dividends, std::int64_t Divisor) {
  auto Divide = [&](std::int64_t Bound) {
    return Bound == Range::Min || Bound == Range::Max ? Bound : Bound / Divisor;
  };
  return Dividends.empty()
             ? Dividends
             : Range(Divide(Dividends.low()), Divide(Dividends.high()));
}

static Range dividends(const Range &Quotients, std::int64_t Divisor) {
  const Range Exact =
      Range(Quotients.low(), Quotients.high()).image(Divisor, 0);
  return Exact + Range(Quotients.low() > 0 ? 0 : 1 - Divisor,
                       Quotients.high() < 0 ? 0 : Divisor - 1);
}

void PathCondition::set(SymbolId S, const Range &Now) {
  Ranges.edit(S) = Now;
  Version = Values->freshSymbol();
}

bool PathCondition::allows(const Guard &G, unsigned Depth) const {
  return llvm::all_of(G, [&](const Constraint &C) {
    return !rangeOf(C.Symbol, Depth).intersect(C.Allowed).empty();
  });
}

Range PathCondition::selectorRange(SymbolId S, Range Possible,
                                   unsigned Depth) const {
  const llvm::ArrayRef<Guard> Guards = Values->guards(S);
  if (Guards.empty())
    return Possible;
  const std::uint64_t Key = Digest(Version, S, Depth).key();
  if (Values->cached(Key).Key == Key)
    return Values->cached(Key).Result;
  Values->budget().charge(Guards.size());
  // Guards fan out, so they use up the depth faster.
  for (auto [Index, Implied] : llvm::enumerate(Guards)) {
    const auto At = static_cast<std::int64_t>(Index);
    if (Possible.contains(At) && !allows(Implied, Depth > 1 ? Depth - 2 : 0))
      Possible = Possible.without(At);
  }
  Values->cached(Key) = {Key, Possible};
  return Possible;
}

Range PathCondition::rangeOf(SymbolId S, unsigned Depth) const {
  const SymbolInfo &Info = Values->info(S);
  Range Result = Info.Bounds.intersect(Ranges.get(S));
  if (Depth == 0)
    return Result;
  switch (Info.Is) {
  case SymbolInfo::Linear:
    return Result.intersect(rangeOf(Info.A, Depth - 1).image(Info.First, 0) +
                            rangeOf(Info.B, Depth - 1).image(Info.Second, 0));
  case SymbolInfo::Test: {
    const Range Passing(Info.First, Info.Second);
    const Range Operand = rangeOf(Info.A, Depth - 1);
    if (Passing.contains(Operand))
      return Result.without(0);
    return Passing.intersect(Operand).empty() ? Result.without(1) : Result;
  }
  case SymbolInfo::Remainder:
    if (std::optional<std::int64_t> N = rangeOf(Info.A, Depth - 1).single())
      return Result.intersect(Range::exactly((*N + Info.First) % Info.Second));
    return Result;
  case SymbolInfo::Quotient:
    return Result.intersect(quotients(
        rangeOf(Info.A, Depth - 1).image(1, Info.First), Info.Second));
  case SymbolInfo::Selector:
    return selectorRange(S, Result, Depth);
  case SymbolInfo::Opaque:
    break;
  }
  return Result;
}

llvm::SmallVector<unsigned, 4> PathCondition::feasible(const Value &V) const {
  if (V.Is != Value::Choice)
    return {0};
  const Range Possible = rangeOf(V.Symbol, MaxDepth);
  llvm::SmallVector<unsigned, 4> Indices;
  for (unsigned I = 0, E = Values->alternatives(V).size(); I < E; ++I)
    if (Possible.contains(I) || Possible.empty())
      Indices.push_back(I);
  return Indices;
}

llvm::SmallVector<Value, 4> PathCondition::alternatives(const Value &V) const {
  llvm::SmallVector<Value, 4> Result;
  if (V.Is != Value::Choice) {
    if (V.defined())
      Result.push_back(V);
    return Result;
  }
  const llvm::ArrayRef<Value> All = Values->alternatives(V);
  Values->budget().charge(All.size() / 2);
  for (unsigned I : feasible(V))
    if (All[I].defined() && !llvm::is_contained(Result, All[I]))
      Result.push_back(All[I]);
  return Result;
}

Range PathCondition::range(const Value &V) const {
  if (V.Is == Value::Choice) {
    Range Result = Range::none();
    for (const Value &Alternative : alternatives(V))
      Result = Result.unite(range(Alternative));
    return Result.empty() ? Range() : Result;
  }
  if (V.Is != Value::Affine)
    return {};
  if (!V.Symbol)
    return Range::exactly(V.Offset);
  const Range Result = rangeOf(V.Symbol, MaxDepth).image(V.Scale, V.Offset);
  return Result.empty() ? Range() : Result;
}

std::optional<std::int64_t> PathCondition::constant(const Value &V) const {
  if (V.isConstant())
    return V.Offset;
  if (llvm::any_of(alternatives(V), [](const Value &A) { return A.Base != 0; }))
    return std::nullopt;
  return range(V).single();
}

std::optional<bool> PathCondition::truth(const Value &V) const {
  if (V.isConstant())
    return V.Offset != 0;
  bool MayHold = false;
  bool MayFail = false;
  for (const Value &Alternative : alternatives(V)) {
    const Range Possible =
        Alternative.isAddress() ? Range::exactly(1) : range(Alternative);
    MayFail |= Possible.contains(0);
    MayHold |= Possible.single() != 0;
  }
  return MayHold == MayFail ? std::nullopt : std::optional(MayHold);
}

bool PathCondition::propagate(SymbolId S, const Range &Now, unsigned Depth) {
  const SymbolInfo &Info = Values->info(S);
  const std::optional<std::int64_t> Only = Now.single();
  if (Only)
    for (SymbolId Remainder : Values->remainders(S))
      if (rangeOf(Remainder, 1).empty())
        return false;

  if (Info.Is == SymbolInfo::Linear) {
    auto Solve = [&](SymbolId X, std::int64_t XScale, SymbolId Y,
                     std::int64_t YScale) {
      const Range Rest = Now + rangeOf(Y, Depth).image(-YScale, 0);
      return restrict(X, Rest.preimage(XScale, 0), Depth);
    };
    return Solve(Info.A, Info.First, Info.B, Info.Second) &&
           Solve(Info.B, Info.Second, Info.A, Info.First);
  }
  if (Info.Is == SymbolInfo::Quotient)
    return restrict(Info.A, dividends(Now, Info.Second).preimage(1, Info.First),
                    Depth);
  if (Info.Is == SymbolInfo::Test && Only) {
    if (*Only)
      return restrict(Info.A, {Info.First, Info.Second}, Depth);
    return restrict(Info.A,
                    Info.First == Info.Second
                        ? Range().without(Info.First)
                        : Range(Info.Second + 1, Range::Max),
                    Depth);
  }
  if (Info.Is == SymbolInfo::Selector && !Only && Depth + 1 < MaxDepth &&
      !Values->guards(S).empty())
    requireSome(S);
  if (Info.Is == SymbolInfo::Selector && Only && !Values->guards(S).empty())
    return llvm::all_of(Values->guards(S)[*Only], [&](const Constraint &C) {
      return restrict(C.Symbol, C.Allowed, Depth);
    });
  return true;
}

bool PathCondition::restrict(SymbolId S, const Range &Allowed, unsigned Depth) {
  const Range Before = rangeOf(S, MaxDepth);
  const Range Now = Before.intersect(Allowed);
  if (Now.empty())
    return false;
  const SymbolInfo &Info = Values->info(S);
  if (Now == Before && Info.Is != SymbolInfo::Selector)
    return true;
  if (Depth > 0 && Info.Is == SymbolInfo::Test) {
    if (!propagate(S, Now, Depth - 1))
      return false;
    // The operand's range normally tells it all, and keeps joins exact.
    if (rangeOf(S, 1) != Now)
      set(S, Now);
    return true;
  }
  set(S, Now);
  return Depth == 0 || propagate(S, Now, Depth - 1);
}

bool PathCondition::restrictAll(llvm::ArrayRef<Constraint> All) {
  return llvm::all_of(All, [&](const Constraint &C) {
    return restrict(C.Symbol, C.Allowed, MaxDepth);
  });
}

/// Whether an earlier test of the same choice rules the case out, as `n == 1`
/// does `n > 1` though it is not known which of several numbers `n` is.
bool PathCondition::contradictsEarlierTest(const Guard &Case) const {
  auto Earlier = llvm::to_vector(Disjunctions);
  llvm::erase_if(Earlier, [&](SymbolId S) {
    const llvm::ArrayRef<Guard> Cases = Values->guards(S);
    return Cases.empty() || Cases[0].empty() ||
           Cases[0][0].Symbol != Case[0].Symbol;
  });
  if (Earlier.empty())
    return false;
  PathCondition Trial = *this;
  return !Trial.restrictAll(Case) || llvm::any_of(Earlier, [&](SymbolId S) {
    return !Trial.restrict(S, Range(), MaxDepth);
  });
}

bool PathCondition::assumeChoice(const Value &V, const Range &Allowed) {
  Range Indices = Range::none();
  llvm::SmallVector<Guard, 2> Cases;
  for (unsigned I : feasible(V)) {
    const Value &Next = Values->alternatives(V)[I];
    if (Next.isAddress() ? Allowed.single() == 0
                         : range(Next).intersect(Allowed).empty())
      continue;
    Guard Case{{V.Symbol, Range::exactly(I)}};
    if (Next.Symbol && !Next.Base)
      Case.push_back({Next.Symbol, Allowed.preimage(Next.Scale, Next.Offset)});
    if (contradictsEarlierTest(Case))
      continue;
    Indices = Indices.unite(Range::exactly(I));
    Cases.push_back(std::move(Case));
  }
  if (!restrict(V.Symbol, Indices, MaxDepth))
    return false;
  if (Cases.size() == 1)
    return restrictAll(llvm::ArrayRef(Cases[0]).drop_front());
  requireSome(Values->disjunctionOf(std::move(Cases)));
  return true;
}

bool PathCondition::assume(const Value &V, const Range &Allowed) {
  bool Possible = true;
  if (V.Is == Value::Choice)
    Possible = assumeChoice(V, Allowed);
  else if (V.isAddress())
    Possible = Allowed.single() != 0;
  else if (V.isConstant())
    Possible = Allowed.contains(V.Offset);
  else if (V.Is == Value::Affine)
    Possible =
        restrict(V.Symbol, Allowed.preimage(V.Scale, V.Offset), MaxDepth);
  return Possible && llvm::none_of(Disjunctions, [&](SymbolId S) {
           return rangeOf(S, MaxDepth).empty();
         });
}

void PathCondition::requireSome(SymbolId Selector) {
  if (llvm::is_contained(Disjunctions, Selector))
    return;
  Required.edit(Selector) = true;
  if (Values->budget().exceeds(Limit::Disjunctions, Disjunctions.size() + 1))
    Disjunctions.erase(Disjunctions.begin() + most(Limit::DisjunctionsKept));
  Disjunctions.push_back(Selector);
}

void PathCondition::forgetOldDisjunctions() {
  while (Disjunctions.size() >= most(Limit::DisjunctionsKept))
    Disjunctions.erase(Disjunctions.begin());
}

/// A symbol that is 1 if `Choice` is not 0. With it, a second `if (x)` has the
/// outcome of the first, even where `x` is a choice among unknown numbers.
Value PathCondition::truthOf(const Value &Choice) const {
  const Value Truth = Values->derived(Digest(Value::Choice, Choice), {0, 1});
  Values->noteTruthOf(Truth.Symbol, Choice);
  return Truth;
}

bool PathCondition::assumeTruth(const Value &V, bool Truth) {
  const bool Mixed = V.Is == Value::Choice &&
                     llvm::any_of(Values->alternatives(V), [](const Value &A) {
                       return A.Symbol && !A.Base;
                     });
  if (Mixed && !assume(truthOf(V), Range::exactly(Truth)))
    return false;
  return assume(V, Truth ? Range().without(0) : Range::exactly(0));
}

Guard PathCondition::constraints() const {
  Guard All;
  Ranges.forEach(
      [&](SymbolId S, const Range &Now) { All.push_back({S, Now}); });
  for (SymbolId S : Disjunctions)
    All.push_back({S, {}});
  return All;
}

Guard PathCondition::olderDisjunctions() const {
  Guard All;
  Required.forEach([&](SymbolId S, bool) {
    if (!llvm::is_contained(Disjunctions, S))
      All.push_back({S, {}});
  });
  if (Values->budget().exceeds(Limit::SolverDisjunctions, All.size()))
    All.erase(All.begin(), All.end() - most(Limit::SolverDisjunctions));
  return All;
}

bool PathCondition::implies(const PathCondition &Other) const {
  bool Follows = true;
  Ranges.forEachDifference(Other.Ranges,
                           [&](SymbolId S, const Range &, const Range &Theirs) {
                             Follows &= Theirs.contains(rangeOf(S, MaxDepth));
                           });
  return Follows;
}

bool PathCondition::contradicts(const PathCondition &Other) const {
  return !allows(Other.constraints(), MaxDepth);
}

PathCondition::Difference PathCondition::join(const PathCondition &Other) {
  if (Epoch != Other.Epoch)
    beginEpoch();
  Difference Apart;
  auto KeepForSolver = [&](bool IsMine, const Constraint &Extra) {
    Guard &More = IsMine ? Apart.MoreOfMine : Apart.MoreOfTheirs;
    if (!Values->budget().exceeds(Limit::SolverGuardSize, More.size() + 1))
      More.push_back(Extra);
  };
  // A full guard still takes the latest selector, as choices depend on that.
  auto Keep = [&](Guard &Into, SymbolId S, const Range &Allowed) {
    Constraint New{S, Allowed};
    if (!Values->budget().exceeds(Limit::GuardSize, Into.size() + 1))
      return Into.push_back(New);
    if (Values->info(S).Is == SymbolInfo::Selector && !Allowed.full())
      std::swap(Into.back(), New);
    KeepForSolver(&Into == &Apart.Mine, New);
  };
  Required.forEachDifference(Other.Required, [&](SymbolId S, bool Mine, bool) {
    if (!llvm::is_contained(Mine ? Disjunctions : Other.Disjunctions, S))
      KeepForSolver(Mine, {S, {}});
    if (Mine)
      Required.edit(S) = false;
  });
  Ranges.forEachDifference(
      Other.Ranges, [&](SymbolId S, const Range &Mine, const Range &Theirs) {
        Range Both = Mine.unite(Theirs);
        if (Mine != Both)
          Keep(Apart.Mine, S, Mine);
        if (Theirs != Both)
          Keep(Apart.Theirs, S, Theirs);
        set(S, Both.contains(Values->info(S).Bounds) ? Range() : Both);
      });
  for (SymbolId S : Other.Disjunctions)
    if (!llvm::is_contained(Disjunctions, S))
      Keep(Apart.Theirs, S, {});
  llvm::erase_if(Disjunctions, [&](SymbolId S) {
    const bool Shared = llvm::is_contained(Other.Disjunctions, S);
    if (!Shared)
      Keep(Apart.Mine, S, {});
    return !Shared;
  });
  return Apart;
}

bool PathCondition::settles(SymbolId Disjunction) const {
  return llvm::any_of(
      llvm::seq(Values->guards(Disjunction).size()), [&](std::size_t Case) {
        return llvm::all_of(
            Values->wholeGuard(Disjunction, Case), [&](const Constraint &C) {
              return !C.Allowed.full() &&
                     C.Allowed.contains(rangeOf(C.Symbol, MaxDepth));
            });
      });
}

bool PathCondition::widen(const PathCondition &Other) {
  if (Epoch != Other.Epoch)
    beginEpoch();
  // A disjunction stays if the other path is one of its cases.
  llvm::SmallVector<SymbolId> Lost, Gained;
  Required.forEachDifference(Other.Required, [&](SymbolId S, bool Mine, bool) {
    if (Mine && !Other.settles(S))
      Lost.push_back(S);
    else if (!Mine && settles(S))
      Gained.push_back(S);
  });
  bool Changed = false;
  for (SymbolId S : Lost) {
    Changed |= llvm::is_contained(Disjunctions, S);
    Required.edit(S) = false;
    llvm::erase(Disjunctions, S);
  }
  for (SymbolId S : Gained)
    requireSome(S);

  Ranges.forEachDifference(
      Other.Ranges, [&](SymbolId S, const Range &Mine, const Range &Theirs) {
        if (Mine.contains(Theirs))
          return;
        set(S, Range());
        Changed = true;
      });
  return Changed;
}

} // namespace umguard
