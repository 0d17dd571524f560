#include "passes/analysis/engine/Overflows.h"

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/analysis/domain/Integers.h"

#include "llvm/IR/Instructions.h"

namespace umguard {

using llvm::Instruction;

static bool isPlainNumber(const Value &V) {
  return V.Is == Value::Affine && !V.Base;
}

static unsigned widthOf(const llvm::Value &V) {
  return V.getType()->getIntegerBitWidth();
}

Value Overflows::wrapped(const Value &V, unsigned Bits) {
  return V.isConstant()
             ? V
             : Values.compute(
                   {.Opcode = Instruction::Trunc, .A = V, .Detail = Bits},
                   {llvm::minIntN(Bits), llvm::maxIntN(Bits)});
}

Value Overflows::twinOf(const Value &V, unsigned Bits) {
  const auto Known = Twins.find(Digest(V, Bits).key());
  return Known == Twins.end() ? wrapped(V, Bits) : Known->second;
}

/// A signed operation must not overflow, and a difference that falls below zero
/// is followed exactly anyway.
bool Overflows::mayWrap(const PathCondition &Path, const Instruction &I,
                        const Value &A, const Value &B) const {
  const unsigned Opcode = I.getOpcode();
  if ((Opcode != Instruction::Add && Opcode != Instruction::Mul &&
       Opcode != Instruction::Shl) ||
      I.hasNoSignedWrap() ||
      (Opcode == Instruction::Add && B.isConstant() && B.Offset < 0))
    return false;
  auto Most = [&](const Value &V) {
    const Range Typed =
        V.Symbol ? Values.presumed(V.Symbol).image(V.Scale, V.Offset) : Range();
    return std::max<std::int64_t>(Path.range(V).intersect(Typed).high(), 0);
  };
  // What was divided by a number can be multiplied by it.
  if (const Definition *Part = Values.definitionOf(A.Symbol);
      Opcode == Instruction::Mul && Part && Part->Opcode == Instruction::UDiv &&
      Part->Result == A && Part->B == B)
    return false;
  const std::uint64_t X = Most(A), Y = Most(B);
  if (Opcode == Instruction::Shl)
    return X > llvm::maxUIntN(widthOf(I)) >>
           std::min<std::uint64_t>(Y, widthOf(I) - 1);
  return std::max(X, Y) == Range::Max ||
         (Opcode == Instruction::Add ? X + Y : llvm::SaturatingMultiply(X, Y)) >
             (widthOf(I) < 64 ? llvm::maxIntN(widthOf(I)) : UINT64_MAX - 1);
}

void Overflows::noteResult(const PathCondition &Path, const Instruction &I,
                           const Value &A, const Value &B,
                           const Value &Result) {
  const unsigned From = widthOf(*I.getOperand(0));
  const unsigned Bits = widthOf(I);
  if (!isPlainNumber(A) || !(I.isCast() || isPlainNumber(B)) ||
      std::min(From, Bits) < 32 || std::max(From, Bits) > 64 ||
      hasTwin(Result, Bits) ||
      !(hasTwin(A, From) || hasTwin(B, From) ||
        (Result != A && Result != B && mayWrap(Path, I, A, B))))
    return;
  const Value X = twinOf(A, From);
  Value Twin;
  switch (const unsigned Opcode = I.getOpcode()) {
  case Instruction::SExt:
  case Instruction::Trunc:
    Twin = X;
    break;
  case Instruction::ZExt:
    Twin = Values.compute({Opcode, X, {}, From});
    break;
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
    Twin = Arithmetic(Values, Path).binary(Opcode, X, twinOf(B, From), Bits);
    break;
  default:
    Twin = Values.compute({Opcode, X, twinOf(B, From), Bits});
  }
  Twins[Digest(Result, Bits).key()] = wrapped(Twin, Bits);
}

/// Whether `V` is tested in a type that is too small for what an earlier test
/// has allowed it, as in `n > 100u` and then `(int)n > 0`.
bool Overflows::isReinterpreted(const llvm::ICmpInst &Test, const Value &V) {
  if (V != Value::symbol(V.Symbol) || Test.isEquality())
    return false;
  const unsigned Bits = widthOf(*Test.getOperand(0)) - Test.isSigned();
  return Magnitudes.try_emplace(V.Symbol, Bits).first->second > Bits &&
         llvm::maxUIntN(Bits) <
             unsignedOf(Values.presumed(V.Symbol).high(), 64) +
                 (Values.presumed(V.Symbol).high() == Range::Max);
}

Value Overflows::asBound(const llvm::ICmpInst &Test, const Value &V) {
  const unsigned Bits = widthOf(*Test.getOperand(0));
  if (!isPlainNumber(V) || !hasTwin(V, Bits))
    return V;
  const Value Twin = twinOf(V, Bits);
  if (Test.isSigned())
    return Values.compute({Definition::UnlessExtreme, V, Twin});
  return Values.compute(
      {Definition::UnlessExtreme, V,
       Bits < 64 ? Values.compute({Instruction::ZExt, Twin, {}, Bits}) : Twin},
      {0, Range::Max});
}

Value Overflows::outcome(const llvm::ICmpInst &Test, const Value &A,
                         const Value &B, const Value &Ordinary) {
  const unsigned Bits = widthOf(*Test.getOperand(0));
  if (!isPlainNumber(A) || !isPlainNumber(B) || !isPlainNumber(Ordinary) ||
      Bits < 32 || Bits > 64 ||
      !(hasTwin(A, Bits) || hasTwin(B, Bits) || isReinterpreted(Test, A) ||
        isReinterpreted(Test, B)))
    return Ordinary;
  // A test shares its symbol with its opposite.
  const bool Negated = Test.isTrueWhenEqual();
  const Value Exact = Values.compute(
      {Instruction::ICmp, twinOf(A, Bits), twinOf(B, Bits), Bits, false,
       Negated ? Test.getInversePredicate() : Test.getPredicate()},
      {0, 1});
  const Value Either = Values.compute(
      {Definition::UnlessExtreme, Negated ? negate(Ordinary) : Ordinary, Exact},
      {0, 1});
  return Negated ? negate(Either) : Either;
}

} // namespace umguard
