// The part of `Arithmetic` that carries operations through choices.
#include "passes/analysis/Arithmetic.h"
#include "passes/analysis/Integers.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace umguard {

void Progression::add(const Value &V, const Range &Offsets) {
  if (Bounds.empty())
    Phase = V.Offset;
  const std::int64_t Apart = wrappingAdd(V.Offset, -1, Phase);
  Stride = isScale(Apart) ? std::gcd(std::gcd(Stride, V.Scale), Apart) : 1;
  Bounds = Bounds.unite(Offsets);
}

Value Progression::value(llvm::function_ref<SymbolId(Range)> Name) const {
  if (std::optional<std::int64_t> Only = Bounds.single())
    return Value::address(Base, *Only);
  const std::int64_t Step = std::max<std::int64_t>(Stride, 1);
  return {Value::Affine, static_cast<std::int32_t>(Step), Base,
          Name(Bounds.preimage(Step, Phase % Step)), Phase % Step};
}

Progression &progressionOf(llvm::SmallVectorImpl<Progression> &All,
                           ObjectId Base) {
  auto *At = llvm::partition_point(
      All, [&](const Progression &P) { return P.Base < Base; });
  if (At == All.end() || At->Base != Base)
    At = All.insert(At, Progression{.Base = Base});
  return *At;
}

void thin(llvm::SmallVectorImpl<Progression> &All, ValueTable &Values) {
  constexpr std::size_t MaxPlain = 6;
  auto IsPlain = [&](const Progression &P) {
    return P.Base && !Values.isCherished(P.Base);
  };
  const std::size_t Before = All.size();
  if (static_cast<std::size_t>(llvm::count_if(All, IsPlain)) > MaxPlain)
    llvm::erase_if(All, IsPlain);
  for (; All.size() >= MaxAlternatives; All.pop_back())
    Values.lose(Value::address(All.back().Base));
  if (All.size() < Before)
    progressionOf(All, 0) = {0, 1, 0, Range()};
}

Value Arithmetic::cover(llvm::ArrayRef<Value> Candidates, const Digest &Key) {
  llvm::SmallVector<Value, 4> Flat;
  for (const Value &Candidate : Candidates)
    for (const Value &Alternative : Path.alternatives(Candidate))
      Flat.push_back(affine(Alternative));
  if (Flat.empty() || llvm::all_equal(Flat))
    return Flat.empty() ? Value() : Flat.front();

  Values.Steps += Flat.size() / 2;
  llvm::SmallVector<Progression, 4> Groups;
  for (const Value &V : Flat)
    progressionOf(Groups, V.Base).add(V, Path.range(V));
  thin(Groups, Values);
  Flat.clear();
  for (const Progression &Group : Groups)
    Flat.push_back(Group.value([&](Range Bounds) {
      return Values.internSymbol(
          Digest(Key, Group.Base, Bounds.low(), Bounds.high()),
          {.Bounds = Bounds});
    }));
  const auto Last = static_cast<std::int64_t>(Flat.size()) - 1;
  if (Last == 0)
    return Flat.front();
  return Values.choice(
      Values.internSymbol(Digest(Key, Last),
                          {.Bounds = {0, Last}, .Is = SymbolInfo::Selector}),
      Flat);
}

Value Arithmetic::map(const Value &V,
                      llvm::function_ref<Value(const Value &)> Operation) {
  if (V.Is != Value::Choice)
    return Operation(V);
  const llvm::ArrayRef<Value> All = Values.alternatives(V);
  llvm::SmallVector<Value, 4> Results(All.size());
  llvm::SmallVector<Value, 4> Possible;
  bool Nested = false;
  Values.Steps += All.size();
  for (unsigned I : Path.feasible(V)) {
    Value Result = All[I].defined() ? Operation(All[I]) : Value();
    if (Result.Is == Value::Choice && Result.Symbol == V.Symbol)
      Result = Values.alternatives(Result)[I];
    Nested |= Result.defined() && Result.Is != Value::Affine;
    Results[I] = Result;
    if (Result.defined())
      Possible.push_back(Result);
  }
  if (llvm::all_equal(Possible))
    return Possible.empty() ? Value() : Possible.front();
  if (!Nested)
    return Values.choice(V.Symbol, Results);
  Digest Key(V);
  for (const Value &Result : Possible)
    Key.add(Result);
  return cover(Possible, Key);
}

Value Arithmetic::affine(const Value &V) {
  if (V.Is == Value::Affine)
    return V;
  Values.lose(V);
  return V.defined() ? Values.derived(Digest(V)) : Values.unknown();
}

/// For two choices of which the later one decides the earlier. Undefined if it
/// does not.
Value Arithmetic::zipRelated(const Value &A, const Value &B, Operation Apply) {
  if (A.Is != Value::Choice || B.Is != Value::Choice)
    return {};
  const bool Swapped = A.Symbol < B.Symbol;
  const Value &Later = Swapped ? B : A;
  const Value &Earlier = Swapped ? A : B;
  if (Values.guards(Later.Symbol).empty())
    return {};
  const llvm::ArrayRef<Value> All = Values.alternatives(Later);
  llvm::SmallVector<Value, 8> Partners(All.size());
  for (unsigned I : Path.feasible(Later)) {
    PathCondition Case = Path;
    if (!Case.assume(Value::symbol(Later.Symbol), Range::exactly(I)))
      continue;
    const llvm::SmallVector<Value, 4> Left = Case.alternatives(Earlier);
    if (Left.size() != 1)
      return {};
    Partners[I] = Left.front();
  }
  return map(Later, [&](const Value &X) {
    const Value &Y = Partners[&X - All.data()];
    return !Y.defined() ? Y : Swapped ? Apply(Y, X) : Apply(X, Y);
  });
}

Value Arithmetic::zip(const Value &A, const Value &B, const Digest &Key,
                      Operation Apply) {
  if (A.Is == Value::Affine && B.Is == Value::Affine)
    return Apply(A, B);
  if (A.Is == Value::Choice && B.Is == Value::Choice && A.Symbol == B.Symbol) {
    const Value *First = Values.alternatives(A).data();
    return map(A, [&](const Value &X) {
      return Apply(X, affine(Values.alternatives(B)[&X - First]));
    });
  }
  if (const Value Result = zipRelated(A, B, Apply); Result.defined())
    return Result;
  // Unrelated choices would multiply, so the second is summarised.
  const bool Large =
      Values.alternatives(A).size() * Values.alternatives(B).size() >
      MaxAlternatives;
  if (Large && Values.holdsAddress(B))
    return Values.derived(Digest(Key, A, B));
  const Value Right = Large ? cover(B, Digest(B)) : B;
  return map(A, [&](const Value &X) {
    return map(Right,
               [&](const Value &Y) { return Apply(affine(X), affine(Y)); });
  });
}

} // namespace umguard
