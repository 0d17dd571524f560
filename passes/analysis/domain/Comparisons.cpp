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
  if (Test == CmpInst::ICMP_ULT) {
    takeAsSize(A);
    takeAsSize(B);
  }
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

Value Arithmetic::compareExactly(unsigned Predicate, const Value &A,
                                 const Value &B, unsigned Bits) {
  const auto Test = static_cast<CmpInst::Predicate>(Predicate);
  if (CmpInst::isSigned(Test) || (B.isConstant() && B.Offset < 0 &&
                                  (Bits < 64 || !CmpInst::isUnsigned(Test))))
    for (const Value *Operand : {&A, &B})
      for (SymbolId S : Values.symbolsOf(*Operand))
        Values.noteSigned(S);
  if (!CmpInst::isUnsigned(Test) || Values.holdsAddress(A) ||
      Values.holdsAddress(B))
    return compare(Test, A, B);

  const bool Swapped = Test == CmpInst::ICMP_UGT || Test == CmpInst::ICMP_ULE;
  const bool Negated = Test == CmpInst::ICMP_UGE || Test == CmpInst::ICMP_ULE;
  auto TopBit = [&](const Value &V, const Value &Other) {
    // The program expects it, as in `(unsigned)i < n` or `x > 0xf0000000`.
    const bool Expected =
        (V == Value::symbol(V.Symbol) && Values.isSigned(V.Symbol)) ||
        (Bits < 64 && Other.isConstant() && Other.Offset < 0);
    return Path.range(V).low() >= 0 || (!Expected && takeAsSize(V))
               ? Value::constant(0)
               : test(V, {Range::Min, -1});
  };
  auto Below = [&](const Value &X, const Value &Y) {
    const Value XHuge = TopBit(X, Y);
    const Value YHuge = TopBit(Y, X);
    if (X.isNull() || Y.isNull() || (XHuge.isNull() && YHuge.isNull()))
      return compareAffine(CmpInst::ICMP_ULT, X, Y);
    const Value Less = test(combine(X, -1, Y), {Range::Min, -1});
    if (XHuge.isNull())
      return binaryAffine(Instruction::Or, Less, YHuge, 1);
    if (YHuge.isNull())
      return binaryAffine(Instruction::And, Less, negate(XHuge), 1);
    return binaryAffine(Instruction::Xor, Less,
                        binaryAffine(Instruction::Xor, XHuge, YHuge, 1), 1);
  };
  return zip(A, B, Digest(Predicate), [&](const Value &X, const Value &Y) {
    const Value Truth = Swapped ? Below(Y, X) : Below(X, Y);
    return Negated ? negate(Truth) : Truth;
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
    const Value Number = affine(X);
    if (To == 1)
      return compareAffine(CmpInst::ICMP_NE, Number, Value::constant(0));
    if (To < From)
      return narrow(Number, To);
    if (From > 1 && From <= 32 && Number == Value::symbol(Number.Symbol))
      Values.presume(Number.Symbol,
                     {llvm::minIntN(From), llvm::maxIntN(From + !Signed)});
    if (Signed || From == 1 || From >= 64 || takeAsSize(Number))
      return Number;
    return Values.compute({Instruction::ZExt, Number, {}, From},
                          {0, static_cast<std::int64_t>(llvm::maxUIntN(From))});
  });
}

Value Arithmetic::select(const Value &Condition, const Value &A,
                         const Value &B) {
  if (std::optional<bool> Truth = Path.truth(Condition))
    return *Truth ? A : B;
  const Digest Key(Instruction::Select, Condition, A, B);
  if (Condition.Is == Value::Choice)
    return map(Condition, [&](const Value &C) { return select(C, A, B); });
  if (Condition.Is != Value::Affine)
    return anyOf({A, B}, Key);
  auto When = [&](const Range &Outcome) {
    return Guard{{Condition.Symbol,
                  Outcome.preimage(Condition.Scale, Condition.Offset)}};
  };
  auto Either = [&] {
    return Values.choice(
        Values.addSelector({When(Range().without(0)), When(Range::exactly(0))},
                           Confidence()),
        {A, B});
  };
  return A.Is == Value::Affine && B.Is == Value::Affine
             ? Either()
             : anyOf({A, B}, Key, Either);
}

} // namespace umguard
