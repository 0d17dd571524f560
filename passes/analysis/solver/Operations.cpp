#include "passes/analysis/solver/Operations.h"

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/analysis/domain/Floats.h"
#include "passes/analysis/domain/Integers.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

#include <bit>
#include <cmath>

namespace umguard {

using llvm::Instruction;

static std::optional<double> callOnFloats(unsigned Intrinsic, double X,
                                          double Y) {
  switch (Intrinsic) {
#define UMGUARD_AS_IN_C(Name)                                                  \
  case llvm::Intrinsic::Name:                                                  \
    return std::Name(X);
    UMGUARD_AS_IN_C(ceil)
    UMGUARD_AS_IN_C(cos)
    UMGUARD_AS_IN_C(exp)
    UMGUARD_AS_IN_C(fabs)
    UMGUARD_AS_IN_C(floor)
    UMGUARD_AS_IN_C(log)
    UMGUARD_AS_IN_C(log10)
    UMGUARD_AS_IN_C(log2)
    UMGUARD_AS_IN_C(round)
    UMGUARD_AS_IN_C(sin)
    UMGUARD_AS_IN_C(sqrt)
    UMGUARD_AS_IN_C(trunc)
#undef UMGUARD_AS_IN_C
  case llvm::Intrinsic::pow:
    return std::pow(X, Y);
  case llvm::Intrinsic::minnum:
    return std::fmin(X, Y);
  case llvm::Intrinsic::maxnum:
    return std::fmax(X, Y);
  default:
    return std::nullopt;
  }
}

static std::optional<std::int64_t> countBits(unsigned Intrinsic,
                                             std::uint64_t N, int Bits) {
  switch (Intrinsic) {
  case llvm::Intrinsic::ctpop:
    return std::popcount(N);
  case llvm::Intrinsic::ctlz:
    return Bits - static_cast<int>(std::bit_width(N));
  case llvm::Intrinsic::cttz:
    return std::min(std::countr_zero(N), Bits);
  default:
    return std::nullopt;
  }
}

static bool isClassTest(const Definition &Operation) {
  return Operation.Opcode == Instruction::Call &&
         Operation.Detail == llvm::Intrinsic::is_fpclass;
}

bool canApply(const Definition &Operation) {
  if (Operation.Opcode != Instruction::Call)
    return Operation.Bits <= 64;
  if (isClassTest(Operation))
    return true;
  return Operation.OnFloats ? callOnFloats(Operation.Detail, 1, 1).has_value()
                            : countBits(Operation.Detail, 1, 1).has_value();
}

static std::optional<std::int64_t> applyToFloats(const Definition &Operation,
                                                 double X, double Y) {
  unsigned Bits = Operation.Bits;
  std::optional<double> Result = X;
  switch (Operation.Opcode) {
  case Instruction::FCmp:
    return llvm::FCmpInst::compare(
        llvm::APFloat(X), llvm::APFloat(Y),
        static_cast<llvm::CmpInst::Predicate>(Operation.Detail));
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return std::abs(X) < std::ldexp(0.5, static_cast<int>(Operation.Detail))
               ? std::optional(static_cast<std::int64_t>(X))
               : std::nullopt;
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    Bits = Operation.Detail;
    break;
  case Instruction::Call:
    Result = callOnFloats(Operation.Detail, X, Y);
    break;
  default:
    Result = foldFloats(Operation.Opcode, X, Y);
  }
  return Result ? std::optional(encodeFloat(*Result, Bits).Offset)
                : std::nullopt;
}

static double decodeFloat(std::int64_t Encoded, unsigned Bits) {
  return floatOf(Value::constant(Encoded), Bits).value_or(NAN);
}

std::optional<std::int64_t> applyOperation(const Definition &Operation,
                                           std::int64_t A, std::int64_t B) {
  const unsigned Bits = Operation.Bits;
  if (Operation.Opcode == Instruction::PHI ||
      Operation.Opcode == Definition::UnlessExtreme)
    return A;
  if (Operation.OnFloats) {
    const double X = decodeFloat(A, Bits);
    if (isClassTest(Operation))
      return (llvm::APFloat(X).classify() & B) != 0;
    return applyToFloats(Operation, X, decodeFloat(B, Bits));
  }
  std::int64_t Product = 0;
  switch (Operation.Opcode) {
  case Instruction::Mul:
    return llvm::MulOverflow(A, B, Product) ? std::nullopt
                                            : std::optional(Product);
  case Instruction::Trunc:
    return wrap(A, Operation.Detail);
  case Instruction::ZExt:
    return unsignedOf(A, Bits);
  case Instruction::SIToFP:
    return encodeFloat(static_cast<double>(A), Operation.Detail).Offset;
  case Instruction::UIToFP:
    return encodeFloat(static_cast<double>(unsignedOf(A, Bits)),
                       Operation.Detail)
        .Offset;
  case Instruction::Call:
    return countBits(Operation.Detail, unsignedOf(A, Bits),
                     static_cast<int>(Bits));
  default:
    return A == wrap(A, Bits) && B == wrap(B, Bits)
               ? foldIntegers(Operation.Opcode, A, B, Bits)
               : std::nullopt;
  }
}

std::int64_t invertOperation(const Definition &Operation, bool OfFirst,
                             std::int64_t Result, std::int64_t Other) {
  auto Apply = [&](unsigned Opcode, std::int64_t A, std::int64_t B) {
    Definition Inverse = Operation;
    Inverse.Opcode = Opcode;
    return applyOperation(Inverse, A, B).value_or(Result);
  };
  auto CastBack = [&](unsigned Opcode, bool FromFloat) {
    return applyOperation(
               {Opcode, {}, {}, Operation.Detail, FromFloat, Operation.Bits},
               Result, 0)
        .value_or(0);
  };
  if (isClassTest(Operation))
    for (const double One : {1.0, double{INFINITY}, double{NAN}})
      if (const std::int64_t Encoded = encodeFloat(One, Operation.Bits).Offset;
          applyOperation(Operation, Encoded, Other) == Result)
        return Encoded;
  switch (Operation.Opcode) {
  case Instruction::Mul:
    return Apply(Instruction::SDiv, Result, Other);
  case Instruction::SDiv:
  case Instruction::UDiv:
    return OfFirst ? Apply(Instruction::Mul, Result, Other)
                   : Apply(Instruction::SDiv, Other, Result);
  case Instruction::LShr:
  case Instruction::AShr:
    return Apply(Instruction::Shl, Result, Other);
  case Instruction::FAdd:
    return Apply(Instruction::FSub, Result, Other);
  case Instruction::FSub:
    return OfFirst ? Apply(Instruction::FAdd, Result, Other)
                   : Apply(Instruction::FSub, Other, Result);
  case Instruction::FMul:
    return Apply(Instruction::FDiv, Result, Other);
  case Instruction::FDiv:
    return OfFirst ? Apply(Instruction::FMul, Result, Other)
                   : Apply(Instruction::FDiv, Other, Result);
  case Instruction::FCmp:
    return Other;
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    return CastBack(Instruction::FPToSI, /*FromFloat=*/true);
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return CastBack(Instruction::SIToFP, /*FromFloat=*/false);
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return CastBack(Instruction::FPExt, /*FromFloat=*/true);
  default:
    // For a function of a floating-point number, 1 is as good as any.
    return Operation.OnFloats && Operation.Opcode == Instruction::Call
               ? encodeFloat(1, Operation.Bits).Offset
               : Result;
  }
}

} // namespace umguard
