#include "passes/analysis/PathCondition.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

/// How far a fact travels through the symbols that a symbol derives from.
static constexpr unsigned MaxDepth = 5;
static constexpr unsigned MaxDisjunctions = 4;
static constexpr unsigned MaxGuardSize = 6;

bool PathCondition::allows(const Guard &G, unsigned Depth) const {
  return llvm::all_of(G, [&](const Constraint &C) {
    return !rangeOf(C.Symbol, Depth).intersect(C.Allowed).empty();
  });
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
  case SymbolInfo::Selector:
    // Guards fan out, so they use up the depth faster.
    for (auto [Index, Implied] : llvm::enumerate(Values->guards(S))) {
      const auto At = static_cast<std::int64_t>(Index);
      if (Result.contains(At) && !allows(Implied, Depth > 1 ? Depth - 2 : 0))
        Result = Result.without(At);
    }
    return Result;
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
  for (unsigned I : feasible(V))
    if (const Value &Next = Values->alternatives(V)[I];
        Next.defined() && !llvm::is_contained(Result, Next))
      Result.push_back(Next);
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
  if (Info.Is == SymbolInfo::Test && Only) {
    if (*Only)
      return restrict(Info.A, {Info.First, Info.Second}, Depth);
    return restrict(Info.A,
                    Info.First == Info.Second
                        ? Range().without(Info.First)
                        : Range(Info.Second + 1, Range::Max),
                    Depth);
  }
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
      Ranges.edit(S) = Now;
    return true;
  }
  Ranges.edit(S) = Now;
  return Depth == 0 || propagate(S, Now, Depth - 1);
}

bool PathCondition::assumeChoice(const Value &V, const Range &Allowed) {
  Range Indices = Range::none();
  llvm::SmallVector<Guard, 2> Cases;
  for (unsigned I : feasible(V)) {
    const Value &Next = Values->alternatives(V)[I];
    if (Next.isAddress() ? Allowed.single() == 0
                         : range(Next).intersect(Allowed).empty())
      continue;
    Indices = Indices.unite(Range::exactly(I));
    Guard &Case = Cases.emplace_back(Guard{{V.Symbol, Range::exactly(I)}});
    if (Next.Symbol && !Next.Base)
      Case.push_back({Next.Symbol, Allowed.preimage(Next.Scale, Next.Offset)});
  }
  if (!restrict(V.Symbol, Indices, MaxDepth))
    return false;
  if (Cases.size() == 1)
    return llvm::all_of(llvm::drop_begin(Cases[0]), [&](const Constraint &C) {
      return restrict(C.Symbol, C.Allowed, MaxDepth);
    });
  requireSome(Values->addSelector(std::move(Cases), false));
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
  if (Disjunctions.size() == MaxDisjunctions)
    Disjunctions.erase(Disjunctions.begin() + 1);
  Disjunctions.push_back(Selector);
}

PathCondition::Difference PathCondition::join(const PathCondition &Other) {
  Difference Apart;
  auto Keep = [](Guard &Into, SymbolId S, const Range &Allowed) {
    if (Into.size() < MaxGuardSize)
      Into.push_back({S, Allowed});
  };
  Ranges.forEachDifference(
      Other.Ranges, [&](SymbolId S, const Range &Mine, const Range &Theirs) {
        Range Both = Mine.unite(Theirs);
        if (Mine != Both)
          Keep(Apart.Mine, S, Mine);
        if (Theirs != Both)
          Keep(Apart.Theirs, S, Theirs);
        Ranges.edit(S) = Both.contains(Values->info(S).Bounds) ? Range() : Both;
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

bool PathCondition::widen(const PathCondition &Other) {
  bool Changed = false;
  Ranges.forEachDifference(
      Other.Ranges, [&](SymbolId S, const Range &Mine, const Range &Theirs) {
        if (Mine.contains(Theirs))
          return;
        Ranges.edit(S) = Range();
        Changed = true;
      });
  llvm::erase_if(Disjunctions, [&](SymbolId S) {
    return !llvm::is_contained(Other.Disjunctions, S);
  });
  return Changed;
}

} // namespace umguard
