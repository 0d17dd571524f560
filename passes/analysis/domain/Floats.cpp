#include "passes/analysis/domain/Floats.h"

#include "passes/analysis/domain/Integers.h"

#include "llvm/IR/Instructions.h"

#include <bit>
#include <cmath>

namespace umguard {

using llvm::Instruction;

static unsigned followedWidth(const llvm::Type &Type) {
  const bool Followed = Type.isFloatTy() || Type.isDoubleTy() ||
                        (Type.isIntegerTy() && Type.getIntegerBitWidth() <= 64);
  return Followed ? Type.getScalarSizeInBits() : 0;
}

static Value encodeFloat(double Number, unsigned Bits) {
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
  if (X && Opcode == Instruction::FNeg)
    return encodeFloat(-*X, Bits);
  if (!X || !Y)
    return compute(Opcode, A, B);
  switch (Opcode) {
  case Instruction::FAdd:
    return encodeFloat(*X + *Y, Bits);
  case Instruction::FSub:
    return encodeFloat(*X - *Y, Bits);
  case Instruction::FMul:
    return encodeFloat(*X * *Y, Bits);
  case Instruction::FDiv:
    return encodeFloat(*X / *Y, Bits);
  default:
    return encodeFloat(std::fmod(*X, *Y), Bits);
  }
}

Value Floats::compare(unsigned Predicate, const Value &A, const Value &B) {
  const auto Test = static_cast<llvm::CmpInst::Predicate>(Predicate);
  const std::optional<double> X = floatOf(A, Bits);
  const std::optional<double> Y = floatOf(B, Bits);
  if (X && Y)
    return Value::constant(
        llvm::FCmpInst::compare(llvm::APFloat(*X), llvm::APFloat(*Y), Test));
  // A test and its opposite share a symbol, as if there were no NaN. Only a
  // test that is meant to find one, such as `x != x`, may go either way.
  const unsigned Ordered = Predicate & llvm::CmpInst::FCMP_ORD;
  const unsigned Opposite = Ordered ^ llvm::CmpInst::FCMP_ORD;
  const unsigned Shared = std::min(Ordered, Opposite);
  const Value Truth = A == B || Shared == llvm::CmpInst::FCMP_FALSE
                          ? Values.derived(Digest(Shared, A, B), {0, 1})
                          : compute(Instruction::FCmp, A, B, Shared, {0, 1});
  return Ordered == Shared ? Truth : negate(Truth);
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
