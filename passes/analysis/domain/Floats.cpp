#include "passes/analysis/domain/Floats.h"

#include "passes/analysis/domain/Integers.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

#include <bit>
#include <cmath>

namespace umguard {

using llvm::Instruction;

static unsigned followedWidth(const llvm::Type &Type) {
  const bool Followed = Type.isFloatTy() || Type.isDoubleTy() ||
                        (Type.isIntegerTy() && Type.getIntegerBitWidth() <= 64);
  return Followed ? Type.getScalarSizeInBits() : 0;
}

Value encodeFloat(double Number, unsigned Bits) {
  return Value::constant(
      Bits == 32 ? std::bit_cast<std::int32_t>(static_cast<float>(Number))
                 : std::bit_cast<std::int64_t>(Number));
}

std::optional<double> floatOf(const Value &V, unsigned Bits) {
  if (!V.isConstant() || (Bits != 32 && Bits != 64))
    return std::nullopt;
  return Bits == 32 ? std::bit_cast<float>(static_cast<std::int32_t>(V.Offset))
                    : std::bit_cast<double>(V.Offset);
}

double foldFloats(unsigned Opcode, double X, double Y) {
  switch (Opcode) {
  case Instruction::FNeg:
    return -X;
  case Instruction::FAdd:
    return X + Y;
  case Instruction::FSub:
    return X - Y;
  case Instruction::FMul:
    return X * Y;
  case Instruction::FDiv:
    return X / Y;
  default:
    return std::fmod(X, Y);
  }
}

Floats::Floats(ValueTable &Values, const llvm::Type &Operands)
    : Values(Values), Bits(followedWidth(Operands)),
      OnFloats(Operands.isFloatingPointTy()) {}

Value Floats::compute(unsigned Opcode, const Value &A, const Value &B,
                      unsigned Detail, Range Bounds) {
  return Bits ? Values.compute({Opcode, A, B, Bits, OnFloats, Detail}, Bounds)
              : Values.derived(Digest(Opcode, A, B, Detail), Bounds);
}

Value Floats::arithmetic(unsigned Opcode, const Value &A, const Value &B) {
  const std::optional<double> X = floatOf(A, Bits);
  const std::optional<double> Y = floatOf(B, Bits);
  if (!X || (!Y && Opcode != Instruction::FNeg))
    return compute(Opcode, A, B);
  return encodeFloat(foldFloats(Opcode, *X, Y.value_or(0)), Bits);
}

Value Floats::compare(unsigned Predicate, const Value &A, const Value &B) {
  const auto Test = static_cast<llvm::CmpInst::Predicate>(Predicate);
  const std::optional<double> X = floatOf(A, Bits);
  const std::optional<double> Y = floatOf(B, Bits);
  if (X && Y)
    return Value::constant(
        llvm::FCmpInst::compare(llvm::APFloat(*X), llvm::APFloat(*Y), Test));
  const unsigned Ordered = Predicate & llvm::CmpInst::FCMP_ORD;
  const bool IfNan = Predicate & llvm::CmpInst::FCMP_UNO;
  // Such a test, as `x != x`, is meant to find NaN.
  if (A == B || (Y && (!Ordered || Ordered == llvm::CmpInst::FCMP_ORD))) {
    if (IfNan == bool(Predicate & llvm::CmpInst::FCMP_OEQ))
      return Value::constant(IfNan);
    const Value IsNan = classify(A, llvm::fcNan);
    return IfNan ? IsNan : negate(IsNan);
  }
  // Any other is an ordered test or its opposite, with the greater side first.
  auto Plain = IfNan ? llvm::CmpInst::getInversePredicate(Test) : Test;
  const bool Swaps =
      Plain == llvm::CmpInst::FCMP_OLT || Plain == llvm::CmpInst::FCMP_OLE;
  if (Swaps)
    Plain = llvm::CmpInst::getSwappedPredicate(Plain);
  const Value Truth =
      compute(Instruction::FCmp, Swaps ? B : A, Swaps ? A : B, Plain, {0, 1});
  return IfNan ? negate(Truth) : Truth;
}

Value Floats::classify(const Value &V, unsigned Classes) {
  if (const std::optional<double> X = floatOf(V, Bits))
    return Value::constant((llvm::APFloat(*X).classify() & Classes) != 0);
  return compute(Instruction::Call, V, Value::constant(Classes),
                 llvm::Intrinsic::is_fpclass, {0, 1});
}

Value Floats::cast(unsigned Opcode, const Value &V, const llvm::Type &To) {
  const unsigned Width = followedWidth(To);
  if (!Width || !Bits || Opcode == Instruction::BitCast)
    return Values.derived(Digest(Opcode, &To, V));
  if (V.isConstant() && !OnFloats)
    return encodeFloat(Opcode == Instruction::SIToFP
                           ? static_cast<double>(V.Offset)
                           : static_cast<double>(unsignedOf(V.Offset, Bits)),
                       Width);
  if (const std::optional<double> X = floatOf(V, Bits)) {
    if (To.isFloatingPointTy())
      return encodeFloat(*X, Width);
    if (std::abs(*X) < 0x1p63)
      return Value::constant(wrap(static_cast<std::int64_t>(*X), Width));
  }
  return compute(Opcode, V, {}, Width);
}

Value Floats::call(unsigned Intrinsic, const Value &A, const Value &B) {
  return compute(Instruction::Call, A, B, Intrinsic);
}

} // namespace umguard
