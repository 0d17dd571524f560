// The part of `Arithmetic` that carries operations through choices.
#include "passes/analysis/domain/Arithmetic.h"
#include "passes/analysis/domain/Progression.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instruction.h"

namespace umguard {

Value Arithmetic::anyOf(llvm::ArrayRef<Value> Candidates, const Digest &Key,
                        llvm::function_ref<Value()> Exactly) {
  llvm::SmallVector<Value, 4> Flat;
  for (const Value &Candidate : Candidates)
    for (const Value &Alternative : Path.alternatives(Candidate))
      Flat.push_back(affine(Alternative));
  if (Flat.empty() || llvm::all_equal(Flat))
    return Flat.empty() ? Value() : Flat.front();

  Values.budget().charge(Flat.size() / 2);
  llvm::SmallVector<Progression, 4> Groups;
  for (const Value &V : Flat)
    progressionOf(Groups, V.Base).add(V, Path.range(V));
  limitTargets(Groups, Values);
  const Confidence Trust = Confidence::knownIf(llvm::none_of(
      Flat, [&](const Value &V) { return !V.Base && Values.isForgotten(V); }));
  Flat.clear();
  for (const Progression &Group : Groups)
    Flat.push_back(Group.value([&](Range Bounds) {
      return Values.internSymbol(
          Digest(Key, Group.Base, Bounds.low(), Bounds.high()),
          {.Bounds = Bounds, .Trust = Trust});
    }));
  const auto Last = static_cast<std::int64_t>(Flat.size()) - 1;
  if (Last == 0) {
    if (const Value &Number = Flat.front();
        Exactly && !Number.Base && !Values.definitionOf(Number.Symbol))
      Values.define(
          {.Opcode = llvm::Instruction::PHI, .A = Exactly(), .Result = Number});
    return Flat.front();
  }
  return Values.choice(
      Values.internSymbol(Digest(Key, Last), {.Bounds = {0, Last},
                                              .Is = SymbolInfo::Selector,
                                              .Trust = Confidence::may()}),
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
  Values.budget().charge(All.size());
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
  for (const Value &Result : Results)
    Key.add(Result);
  return anyOf(Possible, Key, [&] { return Values.choice(V.Symbol, Results); });
}

/// Several numbers that are read as one, as `shared_ptr` reads its two counts.
Value Arithmetic::asNumber(const Value &Aggregate) {
  const llvm::ArrayRef<Cell> Parts = Values.cells(Aggregate);
  auto IsOpen = [](const Cell &Part) {
    return Part.Content.Is == Value::Bytes;
  };
  if (llvm::all_of(Parts, IsOpen))
    return Values.derived(Digest(Aggregate));
  if (Parts.size() == 2 && Parts[0].Offset == 0 &&
      Parts[0].end() == Parts[1].Offset && Parts[1].end() <= PointerSize &&
      !IsOpen(Parts[0]) && Parts[1].Content.isConstant() &&
      Path.range(Parts[0].Content).low() >= 0)
    return add(anyOf(Parts[0].Content, Digest(Aggregate),
                     [&] { return Parts[0].Content; }),
               Parts[1].Content.Offset << (8 * Parts[1].Offset));
  return Values.forgotten(Digest(Aggregate));
}

Value Arithmetic::affine(const Value &V) {
  if (V.Is == Value::Affine)
    return V;
  if (V.Is == Value::Aggregate && !Values.holdsAddress(V))
    return asNumber(V);
  Values.loseTrackOf(V);
  return V.defined() ? Values.derived(Digest(V)) : Values.unknown();
}

/// Pairs the alternatives of two choices if the later selector implies the
/// earlier one, as after a branch that lies within another. Undefined
/// otherwise.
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
      most(Limit::Targets) + 1;
  if (Large && Values.holdsAddress(B))
    return Values.forgotten(Digest(Key, A, B));
  const Value Right = Large ? anyOf(B, Digest(B)) : B;
  return map(A, [&](const Value &X) {
    return map(Right,
               [&](const Value &Y) { return Apply(affine(X), affine(Y)); });
  });
}

} // namespace umguard
