// PTX's arithmetic on intervals.

#include "runtime/ptx/Value.h"

#include <bit>
#include <cmath>

namespace umguard::ptx {
namespace {

__extension__ using Integer = __int128;

/// The least and the greatest value, as a type reads them.
struct Bounds {
  Integer Low, High;

  bool isExact() const { return Low == High; }
};

Bounds boundsOf(const Value &V, Type Ty) {
  const Integer Count = Integer(1) << Ty.Bits;
  const Integer Least = Ty.isSigned() ? -Count / 2 : 0;
  const Integer Low = ((V.Low - Least) & (Count - 1)) + Least;
  return Low + V.Span < Least + Count ? Bounds{Low, Low + V.Span}
                                      : Bounds{Least, Least + Count - 1};
}

Value valueOf(Bounds B) {
  return B.High - B.Low >= Value::Any ? Value::unknown()
                                      : Value::between(B.Low, B.High);
}

Value sum(const Value &A, const Value &B) {
  return valueOf({A.Low + Integer(B.Low),
                  A.Low + Integer(B.Low) + A.Span + Integer(B.Span)});
}

Value negated(const Value &V) {
  return Value::between(-(V.Low + V.Span), -V.Low);
}

Value product(const Instruction &I, const Value &First, const Value &Second) {
  // The lower half is the same for both signs, and signed factors fit.
  const Type Ty = I.Wide || I.High ? I.Ty : Type{'s', I.Ty.Bits};
  const Bounds A = boundsOf(First, Ty), B = boundsOf(Second, Ty);
  const unsigned Shift = I.High ? Ty.Bits : 0;
  if (Ty.Bits == 64 && !Ty.isSigned()) {
    __extension__ using Unsigned = unsigned __int128;
    return Value::between(Unsigned(A.Low) * B.Low >> 64,
                          Unsigned(A.High) * B.High >> 64);
  }
  const auto [Low, High] = std::minmax(
      {A.Low * B.Low, A.Low * B.High, A.High * B.Low, A.High * B.High});
  return valueOf({Low >> Shift, High >> Shift});
}

Value quotient(Opcode Op, Bounds A, Bounds B) {
  if (B.Low <= 0)
    return Value::unknown();
  if (Op == Opcode::Divide)
    return valueOf({std::min(A.Low / B.Low, A.Low / B.High),
                    std::max(A.High / B.Low, A.High / B.High)});
  if (B.isExact() && A.Low / B.Low == A.High / B.Low)
    return valueOf({A.Low % B.Low, A.High % B.Low});
  return valueOf({A.Low < 0 ? 1 - B.High : 0, B.High - 1});
}

Value bitwise(Opcode Op, Bounds A, Bounds B) {
  if (A.isExact() && B.isExact())
    return Value::exactly(Op == Opcode::And  ? A.Low & B.Low
                          : Op == Opcode::Or ? A.Low | B.Low
                                             : A.Low ^ B.Low);
  if (Op == Opcode::And)
    return valueOf({0, std::min(A.High, B.High)});
  const int Bits = std::bit_width(std::uint64_t(A.High | B.High));
  return valueOf({Op == Opcode::Or ? std::max(A.Low, B.Low) : 0,
                  (Integer(1) << Bits) - 1});
}

Value shifted(const Instruction &I, const Value &V, const Value &Amount) {
  const Bounds By = boundsOf(Amount, {'u', 32});
  if (!By.isExact())
    return Value::unknown();
  const auto Bits = unsigned(std::min<Integer>(By.Low, I.Ty.Bits));
  if (I.Op == Opcode::ShiftLeft)
    return product(I, V, Value::exactly(Integer(1) << Bits));
  const Bounds A = boundsOf(V, I.Ty);
  return valueOf({A.Low >> Bits, A.High >> Bits});
}

/// Nothing for a number so small that the device may take it for zero.
std::optional<double> realOf(const Value &V, Type Ty) {
  if (!V.isExact() || Ty.Kind != 'f')
    return std::nullopt;
  if (Ty.Bits == 64)
    return std::bit_cast<double>(V.Low);
  const auto Single = std::bit_cast<float>(std::uint32_t(V.Low));
  return Ty.Bits == 32 && std::fpclassify(Single) != FP_SUBNORMAL
             ? std::optional<double>(Single)
             : std::nullopt;
}

Value compared(const Instruction &I, const Value &First, const Value &Second) {
  int Possible = Less | Equal | Greater | Unordered;
  if (I.Ty.isInteger()) {
    const Bounds A = boundsOf(First, I.Ty), B = boundsOf(Second, I.Ty);
    Possible = (A.Low < B.High ? Less : 0) | (A.High > B.Low ? Greater : 0) |
               (A.Low <= B.High && B.Low <= A.High ? Equal : 0);
  } else if (const auto A = realOf(First, I.Ty), B = realOf(Second, I.Ty);
             A && B) {
    Possible = *A < *B    ? Less
               : *A > *B  ? Greater
               : *A == *B ? Equal
                          : Unordered;
  }
  return Value::between(!(Possible & ~I.HoldsIf), (Possible & I.HoldsIf) != 0);
}

Value selected(std::span<const Value> In) {
  const Bounds Condition = boundsOf(In[2], {'p', 1});
  Value Chosen = In[Condition.High ? 0 : 1];
  if (!Condition.isExact())
    Chosen.join(In[1]);
  return Chosen;
}

/// Puts the elements of a vector side by side.
Value packed(Type Ty, std::span<const Value> In) {
  const unsigned Bits = Ty.Bits / In.size();
  std::uint64_t Whole = 0;
  for (std::size_t I = 0; I < In.size(); ++I) {
    if (!In[I].isExact())
      return Value::unknown();
    Whole |= std::uint64_t(boundsOf(In[I], {'u', Bits}).Low) << I * Bits;
  }
  return Value::exactly(Whole);
}

/// `bfe`, `bfi` and `prmt`, on known values.
Value rearranged(const Instruction &I, std::span<const Value> In) {
  const std::size_t Needed = I.Op == Opcode::InsertBits ? 4 : 3;
  if (In.size() != Needed || !std::ranges::all_of(In, &Value::isExact))
    return Value::unknown();
  if (I.Op == Opcode::PermuteBytes) {
    const std::uint64_t Bytes = packed({'b', 64}, In.first(2)).Low;
    std::uint64_t Result = 0;
    for (unsigned Place = 0; Place < 4; ++Place) {
      const unsigned Selector = In[2].Low >> 4 * Place & 15;
      const unsigned Byte = Bytes >> 8 * (Selector & 7) & 255;
      Result |= (Selector < 8 ? Byte : Byte / 128 * 255) << 8 * Place;
    }
    return Value::exactly(Result);
  }
  const unsigned Start = In[Needed - 2].Low & 255,
                 Bits = In[Needed - 1].Low & 255;
  if (Bits == 0 || Bits == 64 || Start + Bits > I.Ty.Bits)
    return Value::unknown();
  if (I.Op == Opcode::ExtractBits)
    return normalised(Value::exactly(In[0].Low >> Start), {I.Ty.Kind, Bits});
  const std::uint64_t Mask = ((std::uint64_t(1) << Bits) - 1) << Start;
  return Value::exactly((In[0].Low << Start & Mask) | (In[1].Low & ~Mask));
}

Value binary(const Instruction &I, const Value &First, const Value &Second) {
  const Bounds A = boundsOf(First, I.Ty), B = boundsOf(Second, I.Ty);
  switch (I.Op) {
  case Opcode::Add:
    return sum(First, Second);
  case Opcode::Subtract:
    return sum(First, negated(Second));
  case Opcode::Multiply:
    return product(I, First, Second);
  case Opcode::Divide:
  case Opcode::Remainder:
    return quotient(I.Op, A, B);
  case Opcode::Minimum:
    return valueOf({std::min(A.Low, B.Low), std::min(A.High, B.High)});
  case Opcode::Maximum:
    return valueOf({std::max(A.Low, B.Low), std::max(A.High, B.High)});
  case Opcode::And:
  case Opcode::Or:
  case Opcode::Xor:
    return bitwise(I.Op, boundsOf(First, {'b', I.Ty.Bits}),
                   boundsOf(Second, {'b', I.Ty.Bits}));
  case Opcode::ShiftLeft:
  case Opcode::ShiftRight:
    return shifted(I, First, Second);
  default:
    return Value::unknown();
  }
}

/// The interval of the result, without its roots.
Value interval(const Instruction &I, std::span<const Value> In) {
  if (I.Op == Opcode::Convert && I.Ty.Kind == 'f' && I.Ty.Bits == 64 &&
      I.SourceTy.Bits == 32 && In.size() == 1)
    if (const auto Real = realOf(In[0], I.SourceTy))
      return Value::exactly(std::bit_cast<std::uint64_t>(*Real));
  if (!I.Ty.isInteger() || !I.SourceTy.isInteger() || In.empty())
    return Value::unknown();
  switch (I.Op) {
  case Opcode::Move:
    return packed(I.Ty, In);
  case Opcode::Convert:
    return valueOf(boundsOf(In[0], I.SourceTy));
  case Opcode::ExtractBits:
  case Opcode::InsertBits:
  case Opcode::PermuteBytes:
    return rearranged(I, In);
  case Opcode::Negate:
    return negated(In[0]);
  case Opcode::Not:
    return sum(negated(In[0]), Value::exactly(-1));
  default:
    if (I.Op == Opcode::Multiply && In.size() == 3)
      return sum(product(I, In[0], In[1]), In[2]);
    return In.size() == 2 ? binary(I, In[0], In[1]) : Value::unknown();
  }
}

/// Whether a loaded pointer, or a piece of one, can pass through this source.
/// An index is scaled or narrow, and so cannot.
bool carriesPointer(const Instruction &I, std::span<const Value> In,
                    std::size_t Source) {
  switch (I.Op) {
  case Opcode::Multiply:
    return Source == 2 && (I.Wide || I.Ty.Bits == 64);
  case Opcode::Add:
  case Opcode::Subtract:
    return I.Ty.Bits == 64;
  case Opcode::ShiftLeft:
    return Source == 0 && In.size() == 2 &&
           (!In[1].isExact() || In[1].Low % 8 == 0);
  case Opcode::Divide:
  case Opcode::Remainder:
    return false;
  default:
    return true;
  }
}

/// The source that is a pointer, if the result is that plus an offset.
const Value *baseOf(const Instruction &I, std::span<const Value> In) {
  const auto Base = std::ranges::find(In, true, &Value::Anchored);
  if (std::ranges::count(In, true, &Value::Anchored) != 1 ||
      (I.Ty.Bits != 64 && !I.Wide))
    return nullptr;
  const std::size_t Source = Base - In.begin();
  auto IsSmall = [](const Value &V, std::uint64_t Flip) {
    return V.isExact() && (V.Low ^ Flip) < 4 * KiB;
  };
  switch (I.Op) {
  case Opcode::Add:
    return &*Base;
  case Opcode::Subtract:
  case Opcode::Convert:
    return Source == 0 && I.SourceTy.Bits == 64 ? &*Base : nullptr;
  case Opcode::Multiply:
    return Source == 2 ? &*Base : nullptr;
  case Opcode::And:
  case Opcode::Or:
    return In.size() == 2 &&
                   IsSmall(In[1 - Source], I.Op == Opcode::And ? Value::Any : 0)
               ? &*Base
               : nullptr;
  default:
    return nullptr;
  }
}

} // namespace

Value normalised(Value V, Type Ty) {
  if (Ty.Bits >= 64)
    return V;
  const Bounds B = boundsOf(V, Ty);
  V.Low = B.Low;
  V.Span = B.High - B.Low;
  V.Anchored = false;
  return V;
}

Value compute(const Instruction &I, std::span<const Value> Sources) {
  if (I.Op == Opcode::Compare && Sources.size() == 2)
    return compared(I, Sources[0], Sources[1]);
  if (I.Op == Opcode::Select && Sources.size() == 3)
    return selected(Sources);
  if (I.Op == Opcode::Move && Sources.size() == 1)
    return Sources[0];

  Value Result = interval(I, Sources);
  if (I.Op == Opcode::Convert && I.Ty.isInteger())
    Result = normalised(Result, I.Ty);
  if (I.Ty.Kind == 'p' || (I.Ty.Kind == 'f' && I.Op != Opcode::Convert))
    return Result;
  for (std::size_t Source = 0; Source < Sources.size(); ++Source)
    if (carriesPointer(I, Sources, Source))
      Result.inherit(Sources[Source]);
    else
      Result.From |= Sources[Source].From;
  if (const Value *Base = I.Ty.isInteger() ? baseOf(I, Sources) : nullptr) {
    Result.Anchored = true;
    // No offset leads from these spaces into another.
    if (!(Base->From & ~(LocalRoot | SharedRoot | ParameterRoot)))
      Result.From = Base->From;
  }
  return Result;
}

} // namespace umguard::ptx
