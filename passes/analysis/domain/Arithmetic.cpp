#include "passes/analysis/domain/Arithmetic.h"

#include "passes/analysis/domain/Integers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

#include <numeric>

namespace umguard {
using llvm::Instruction;

static std::optional<std::uint64_t> fold(unsigned Opcode, std::int64_t A,
                                         std::int64_t B, unsigned Bits) {
  const std::uint64_t UA = unsignedOf(A, Bits);
  const std::uint64_t UB = unsignedOf(B, Bits);
  if ((Instruction::isIntDivRem(Opcode) && (B == 0 || A == Range::Min)) ||
      (Instruction::isShift(Opcode) && UB >= 64) || Bits > 64)
    return std::nullopt;
  switch (Opcode) {
  case Instruction::Add:
    return UA + UB;
  case Instruction::Sub:
    return UA - UB;
  case Instruction::Mul:
    return UA * UB;
  case Instruction::UDiv:
    return UA / UB;
  case Instruction::SDiv:
    return A / B;
  case Instruction::URem:
    return UA % UB;
  case Instruction::SRem:
    return A % B;
  case Instruction::Shl:
    return UA << UB;
  case Instruction::LShr:
    return UA >> UB;
  case Instruction::AShr:
    return A >> UB;
  case Instruction::And:
    return UA & UB;
  case Instruction::Or:
    return UA | UB;
  case Instruction::Xor:
    return UA ^ UB;
  default:
    return std::nullopt;
  }
}

std::optional<std::int64_t> foldIntegers(unsigned Opcode, std::int64_t A,
                                         std::int64_t B, unsigned Bits) {
  const std::optional<std::uint64_t> Result = fold(Opcode, A, B, Bits);
  return Result ? std::optional(wrap(*Result, Bits)) : std::nullopt;
}

Value Arithmetic::scale(const Value &V, std::int64_t Factor) {
  if (Factor == 0)
    return Value::constant(0);
  if (V.Symbol && !(isScale(Factor) && isScale(V.Scale * Factor)))
    return Values.compute({Instruction::Mul, V, Value::constant(Factor)});
  return {Value::Affine,
          static_cast<std::int32_t>(V.Symbol ? V.Scale * Factor : 0), 0,
          V.Symbol, wrappingAdd(0, Factor, V.Offset)};
}

/// Adds a term to a sorted sum, and expands it if it is itself a sum.
void Arithmetic::collect(Terms &Into, Term New, unsigned Depth) const {
  const SymbolInfo &Info = Values.info(New.first);
  if (Depth > 0 && Info.Is == SymbolInfo::Linear && isScale(New.second)) {
    collect(Into, {Info.A, New.second * Info.First}, Depth - 1);
    collect(Into, {Info.B, New.second * Info.Second}, Depth - 1);
    return;
  }
  auto *At = llvm::lower_bound(Into, Term(New.first, Range::Min));
  if (At == Into.end() || At->first != New.first)
    At = Into.insert(At, {New.first, 0});
  At->second = wrappingAdd(At->second, 1, New.second);
  if (At->second == 0)
    Into.erase(At);
}

/// A sum is named by its expansion, so `n - i - k` and `n - (i + k)` are one.
Arithmetic::Term Arithmetic::sum(const Term &A, const Term &B) {
  Terms Expansion;
  collect(Expansion, A, most(Limit::SumNesting) + 1);
  collect(Expansion, B, most(Limit::SumNesting) + 1);
  const bool Negative = !Expansion.empty() && Expansion.front().second < 0;
  const std::int64_t Common =
      std::gcd(A.second, B.second) * (Negative ? -1 : 1);
  Digest Key;
  for (auto [Symbol, Scale] : Expansion)
    Key.add(Digest(Symbol, Scale / Common));
  return {Values.internSymbol(Key, {.Bounds = {},
                                    .Is = SymbolInfo::Linear,
                                    .A = A.first,
                                    .B = B.first,
                                    .First = A.second / Common,
                                    .Second = B.second / Common}),
          Common};
}

/// `A + Factor * B`, for a factor of 1 or -1.
Value Arithmetic::combine(const Value &A, std::int64_t Factor, const Value &B) {
  if (B.Base && A.Base != (Factor < 0 ? B.Base : 0)) {
    Values.noteDistance(A.Base, B.Base);
    return Values.derived(Digest(Instruction::Add, A, Factor, B));
  }
  Value Result = Value::address(Factor < 0 ? A.Base - B.Base : A.Base + B.Base,
                                wrappingAdd(A.Offset, Factor, B.Offset));
  if (!B.Symbol) {
    Result.Symbol = A.Symbol;
    Result.Scale = A.Scale;
    return Result;
  }

  auto Collect = [&](unsigned Depth) {
    Terms All;
    collect(All, {A.Symbol, A.Scale}, Depth);
    collect(All, {B.Symbol, Factor * B.Scale}, Depth);
    return All;
  };
  Terms All = Collect(most(Limit::SumNesting));
  if (All.size() > 2)
    All = Collect(0);
  if (All.empty())
    return Result;
  if (!llvm::all_of(All, [](const Term &T) { return isScale(T.second); }))
    All = {{Values.derived(Digest(A, Factor, B)).Symbol, 1}};
  const auto [Symbol, Scale] = All.size() == 2 ? sum(All[0], All[1]) : All[0];
  Result.Symbol = Symbol;
  Result.Scale = static_cast<std::int32_t>(Scale);
  return Result;
}

Value Arithmetic::add(const Value &A, const Value &B) {
  if (B.isNull())
    return A;
  return zip(A, B, Digest(Instruction::Add),
             [&](const Value &X, const Value &Y) { return combine(X, 1, Y); });
}

Value Arithmetic::multiply(const Value &A, const Value &B) {
  return binary(Instruction::Mul, A, B, 64);
}

Value Arithmetic::quotient(const Value &A, std::int64_t N) {
  if (A.Scale != 1 || N <= 0 || !isScale(N) || !isScale(A.Offset))
    return {};
  return Value::symbol(
      Values.internSymbol(Digest(A, N), {.Is = SymbolInfo::Quotient,
                                         .A = A.Symbol,
                                         .First = A.Offset,
                                         .Second = N}));
}

bool Arithmetic::subtracts(SymbolId S, unsigned Depth) const {
  const SymbolInfo &Info = Values.info(S);
  return Depth > 0 && Info.Is == SymbolInfo::Linear &&
         (Info.First < 0 || Info.Second < 0 || subtracts(Info.A, Depth - 1) ||
          subtracts(Info.B, Depth - 1));
}

/// Whether an unsigned operation can use `V` as it is. It cannot if the program
/// may have taken it below zero, as `n - 1` may. A plain `n` counts as a size.
bool Arithmetic::takeAsSize(const Value &V) {
  const Range Possible = Path.range(V);
  if (V.Base || Possible.low() >= 0)
    return true;
  if (Possible.low() != Range::Min || Possible.high() < 0 || V.Offset < 0 ||
      V.Scale < 0 || subtracts(V.Symbol, most(Limit::SumNesting)))
    return false;
  Values.presume(V.Symbol, {0, Range::Max});
  return true;
}

/// The low bits of `V`, as a signed number.
Value Arithmetic::narrow(const Value &V, unsigned Bits) {
  if (V.Base || !V.Symbol || Bits == 1 || Bits >= 64)
    return V;
  const Range Fits(llvm::minIntN(Bits), llvm::maxIntN(Bits));
  const Range Possible = Path.range(V);
  // A count that goes into an `int` fits, unless the path says otherwise.
  if (Bits < 32 ? Fits.contains(Possible) : !Fits.intersect(Possible).empty())
    return V;
  return Values.compute({.Opcode = Instruction::Trunc, .A = V, .Detail = Bits},
                        Fits);
}

/// Returns an undefined value if no rule applies.
Value Arithmetic::withConstant(unsigned Opcode, const Value &A, std::int64_t N,
                               unsigned Bits) {
  auto Compute = [&](Range Result) {
    return Values.compute({Opcode, A, Value::constant(N), Bits}, Result);
  };
  const Range Bounds = Values.info(A.Symbol).Bounds.image(A.Scale, A.Offset);
  const bool Divides = N > 0 && A.Scale % N == 0 && A.Offset % N == 0;
  switch (Opcode) {
  case Instruction::Mul:
    // A large odd factor belongs to a hash, which is meant to overflow.
    return N % 2 && !llvm::isInt<21>(N) ? Values.derived(Digest(Opcode, A, N))
                                        : scale(A, N);
  case Instruction::Shl:
    return N >= 0 && N < 31 ? scale(A, std::int64_t{1} << N) : Value();
  case Instruction::LShr:
  case Instruction::AShr: {
    if (N < 0 || N >= 31)
      return {};
    const std::int64_t Divisor = std::int64_t{1} << N;
    // A plain unknown that is shifted may be a set of flags, and no size.
    const bool IsQuotient =
        Path.range(A).low() >= 0 ||
        (Opcode == Instruction::LShr
             ? A != Value::symbol(A.Symbol) && takeAsSize(A)
             : A.Scale % Divisor == 0 && A.Offset % Divisor == 0);
    return IsQuotient ? withConstant(Instruction::SDiv, A, Divisor, Bits)
                      : Value();
  }
  case Instruction::UDiv:
    return takeAsSize(A) ? withConstant(Instruction::SDiv, A, N, Bits)
                         : Value();
  case Instruction::SDiv:
    if (!Divides)
      return quotient(A, N);
    return {Value::Affine, static_cast<std::int32_t>(A.Scale / N), 0, A.Symbol,
            A.Offset / N};
  case Instruction::And:
    if (Bounds.boolean())
      return N & 1 ? A : Value::constant(0);
    if (N >= 0 && N < Range::Max && llvm::isPowerOf2_64(N + 1))
      return withConstant(Instruction::URem, A, N + 1, Bits);
    return N >= 0 ? Compute({0, N}) : Value();
  case Instruction::URem:
  case Instruction::SRem: {
    if (Divides || N <= 0)
      return Divides ? Value::constant(0) : Value();
    const bool Natural = Opcode == Instruction::URem || Bounds.low() >= 0;
    const Range Result(Natural ? 0 : 1 - N, N - 1);
    if (A.Scale != 1 || Bounds.low() < 0)
      return Compute(Result);
    return Value::symbol(
        Values.internSymbol(Digest(A, N), {.Bounds = Result,
                                           .Is = SymbolInfo::Remainder,
                                           .A = A.Symbol,
                                           .First = A.Offset,
                                           .Second = N}));
  }
  case Instruction::Or:
  case Instruction::Xor:
    if (N == 1 && Bounds.boolean())
      return Opcode == Instruction::Or ? Value::constant(1) : negate(A);
    return N == 0 ? A : Value();
  default:
    return {};
  }
}

Value Arithmetic::binaryAffine(unsigned Opcode, const Value &A, const Value &B,
                               unsigned Bits) {
  if (A.isConstant() && B.isConstant()) {
    const auto Result = foldIntegers(Opcode, A.Offset, B.Offset, Bits);
    return Result ? Value::constant(*Result) : Values.unknown();
  }
  if (Opcode == Instruction::Add || Opcode == Instruction::Sub)
    return combine(A, Opcode == Instruction::Add ? 1 : -1, B);
  if ((A.isConstant() || (B.Base && !A.Base)) &&
      Instruction::isCommutative(Opcode))
    return binaryAffine(Opcode, B, A, Bits);
  if (A.isNull())
    return A;

  const Digest Key(Opcode, A, B);
  if (A.Base) {
    // Objects are aligned, so low bits come from the offset alone.
    const bool Masks = Opcode == Instruction::And && B.isConstant();
    if (Masks && B.Offset >= -256 && B.Offset < 256) {
      Value Low = binaryAffine(Opcode, A.displacement(), B, Bits);
      Low.Base = B.Offset < 0 ? A.Base : 0;
      return Low;
    }
    // A tag in the low bits moves the address within its object.
    if ((Opcode == Instruction::Or || Opcode == Instruction::Xor) &&
        B.isConstant() && B.Offset >= 0 && B.Offset < 256) {
      Value Tagged = binaryAffine(Opcode, A.displacement(), B, Bits);
      Tagged.Base = A.Base;
      return Tagged;
    }
    if (Opcode == Instruction::And || Opcode == Instruction::Or)
      return {Value::Affine, 1, A.Base, Values.derived(Key).Symbol, 0};
    if (Opcode != Instruction::URem)
      Values.loseTrackOf(A);
    return B == Value::constant(1) && Opcode == Instruction::URem
               ? Value::constant(0)
               : Values.derived(Key);
  }
  if (B.isConstant())
    if (Value Result = withConstant(Opcode, A, B.Offset, Bits);
        Result.defined())
      return Result;

  const Range Left = Path.range(A);
  const Range Right = Path.range(B);
  if (Instruction::isBitwiseLogicOp(Opcode) && Left.boolean() &&
      Right.boolean()) {
    const Value Sum = combine(A, 1, B);
    if (Opcode == Instruction::Or)
      return negate(test(Sum, {Range::Min, 0}));
    return test(Sum, Range::exactly(Opcode == Instruction::And ? 2 : 1));
  }
  if (Opcode == Instruction::UDiv || Opcode == Instruction::URem) {
    takeAsSize(A);
    takeAsSize(B);
  }
  if ((Opcode == Instruction::Or && !(Left.contains(0) && Right.contains(0))) ||
      (Opcode == Instruction::Shl && A == Value::constant(1)))
    return Values.compute({Opcode, A, B, Bits}, Range().without(0));
  // A product is the same at any width.
  return Values.compute({Opcode, A, B, Opcode == Instruction::Mul ? 64 : Bits});
}

Value Arithmetic::binary(unsigned Opcode, const Value &A, const Value &B,
                         unsigned Bits) {
  return zip(A, B, Digest(Opcode), [&](const Value &X, const Value &Y) {
    const Value Result = binaryAffine(Opcode, X, Y, Bits);
    return Bits < 32 ? narrow(Result, Bits) : Result;
  });
}

} // namespace umguard
