// The part of `Arithmetic` that makes and uses truth values.
#include "passes/analysis/domain/Arithmetic.h"
#include "passes/analysis/domain/Integers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

namespace umguard {

using llvm::CmpInst;
using llvm::Instruction;

/// 1 if `V` is in `Passing`, which is a single value or has no lower bound.
Value Arithmetic::test(const Value &V, Range Passing) {
  if (!V.Symbol)
    return Value::constant(Passing.contains(V.Offset));
  Passing = Passing.preimage(V.Scale, V.Offset);
  const Range Bounds = Values.info(V.Symbol).Bounds;
  if (Passing.contains(Bounds) || Passing.intersect(Bounds).empty())
    return Value::constant(Passing.contains(Bounds));
  const Value Operand = Value::symbol(V.Symbol);
  if (Bounds.boolean())
    return Passing.contains(1) ? Operand : negate(Operand);
  if (Passing.high() == Range::Max && !Passing.single())
    return negate(test(Operand, {Range::Min, Passing.low() - 1}));
  return Value::symbol(
      Values.internSymbol(Digest(V.Symbol, Passing.low(), Passing.high()),
                          {.Bounds = {0, 1},
                           .Is = SymbolInfo::Test,
                           .A = V.Symbol,
                           .First = Passing.low(),
                           .Second = Passing.high()}));
}

Value Arithmetic::compareAffine(unsigned Predicate, const Value &A,
                                const Value &B) {
  const auto Test = static_cast<CmpInst::Predicate>(Predicate);
  if (Test == CmpInst::ICMP_NE || Test == CmpInst::ICMP_SGE ||
      Test == CmpInst::ICMP_UGE || Test == CmpInst::ICMP_SLE ||
      Test == CmpInst::ICMP_ULE)
    return negate(compareAffine(CmpInst::getInversePredicate(Test), A, B));
  if (Test == CmpInst::ICMP_SGT || Test == CmpInst::ICMP_UGT)
    return compareAffine(CmpInst::getSwappedPredicate(Test), B, A);

  const bool Equality = Test == CmpInst::ICMP_EQ;
  if (A.isConstant() && B.isConstant() && !Equality)
    return Value::constant(Test == CmpInst::ICMP_SLT
                               ? A.Offset < B.Offset
                               : unsignedOf(A.Offset, 64) <
                                     unsignedOf(B.Offset, 64));
  if (A.Base != B.Base) {
    const bool Distinct = (A.Base || !A.Symbol) && (B.Base || !B.Symbol);
    if (Equality && Distinct)
      return Value::constant(0);
    return Values.derived(Equality && A.Base < B.Base ? Digest(Test, B, A)
                                                      : Digest(Test, A, B),
                          {0, 1});
  }
  if (A.Base && (A.Offset >= EndlessCapacity) != (B.Offset >= EndlessCapacity))
    return Value::constant(!Equality && A.Offset < B.Offset);
  // Symbols are taken to be far below limits such as `max_size()` and `npos`.
  auto Huge = [&](const Value &V) {
    return V.isConstant() && (V.Offset > (std::int64_t{1} << 56) ||
                              (Test == CmpInst::ICMP_ULT && V.Offset < 0));
  };
  if (!Equality && (Huge(A) || Huge(B)))
    return Value::constant(Huge(B));
  if (Test == CmpInst::ICMP_ULT && A.isNull())
    return negate(test(B, Range::exactly(0)));
  if (Test == CmpInst::ICMP_ULT && B.isNull())
    return B;
  return test(combine(A, -1, B),
              Equality ? Range::exactly(0) : Range(Range::Min, -1));
}

Value Arithmetic::compare(unsigned Predicate, const Value &A, const Value &B) {
  // With the impossible alternatives too, a repeated test gives the same value.
  if (A.Is == Value::Choice && B.isConstant()) {
    llvm::SmallVector<Value, 8> Results;
    for (const Value &X : Values.alternatives(A))
      Results.push_back(X.defined() ? compareAffine(Predicate, X, B) : X);
    return Values.choice(A.Symbol, Results);
  }
  return zip(A, B, Digest(Predicate), [&](const Value &X, const Value &Y) {
    return compareAffine(Predicate, X, Y);
  });
}

Value Arithmetic::resize(const Value &V, unsigned From, unsigned To,
                         bool Signed) {
  if (V.Is == Value::Aggregate && To < From && !Values.cells(V).empty())
    if (const Cell &Low = Values.cells(V).front();
        Low.Offset == 0 && Low.Size * 8 == To)
      return Low.Content;
  return map(V, [&](const Value &X) {
    if (From == 1 && Signed)
      return scale(affine(X), -1);
    if (X.isConstant())
      return Value::constant(
          wrap(Signed ? X.Offset : unsignedOf(X.Offset, From), To));
    return To == 1
               ? compareAffine(CmpInst::ICMP_NE, affine(X), Value::constant(0))
               : affine(X);
  });
}

Value Arithmetic::select(const Value &Condition, const Value &A,
                         const Value &B) {
  if (std::optional<bool> Truth = Path.truth(Condition))
    return *Truth ? A : B;
  const Digest Key(Instruction::Select, Condition, A, B);
  if (Condition.Is == Value::Choice)
    return map(Condition, [&](const Value &C) { return select(C, A, B); });
  if (Condition.Is != Value::Affine || A.Is != Value::Affine ||
      B.Is != Value::Affine)
    return anyOf({A, B}, Key);
  auto When = [&](const Range &Outcome) {
    return Guard{{Condition.Symbol,
                  Outcome.preimage(Condition.Scale, Condition.Offset)}};
  };
  return Values.choice(
      Values.addSelector({When(Range().without(0)), When(Range::exactly(0))},
                         Confidence()),
      {A, B});
}

} // namespace umguard
