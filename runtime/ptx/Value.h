// What is known of a register: an interval, and the pointers that it comes
// from.

#ifndef UMGUARD_RUNTIME_PTX_VALUE_H
#define UMGUARD_RUNTIME_PTX_VALUE_H

#include "runtime/ptx/Function.h"

#include <span>

namespace umguard::ptx {

/// A set of *roots*: the pointers that a kernel starts with, or the memory
/// behind them. Whoever asks about a kernel says which argument has which bit.
using Roots = std::uint32_t;

inline constexpr unsigned FreeRoots = 28;
inline constexpr Roots VariableRoot = 1U << 28, ParameterRoot = 1U << 29,
                       SharedRoot = 1U << 30, LocalRoot = 1U << 31;

/// The root with this number. The last stands for all further ones.
constexpr Roots rootNumber(std::size_t Index) {
  return 1U << std::min<std::size_t>(Index, FreeRoots - 1);
}

/// The default is that of a register that was never set.
struct Value {
  static constexpr std::uint64_t Any = UINT64_MAX;

  /// It lies between `Low` and `Low + Span`, which may wrap around. Only as
  /// many bits count as its reader's type has.
  std::uint64_t Low = 0, Span = Any;
  /// The pointers from which it may be computed.
  Roots From = 0;
  /// It may be a pointer that was loaded through these, or a piece of one. With
  /// `LoadedDeep`, further loaded pointers lie between.
  Roots Loaded = 0, LoadedDeep = 0;
  /// It is sure to be one of the pointers in `From`, plus an offset.
  bool Anchored = false;
  bool Defined = false;

  static Value unknown() { return {.Defined = true}; }
  static Value between(std::uint64_t Low, std::uint64_t High) {
    return {.Low = Low, .Span = High - Low, .Defined = true};
  }
  static Value exactly(std::uint64_t Number) { return between(Number, Number); }
  /// With no root, it stays a number.
  Value pointingTo(Roots Root) const;

  bool isExact() const { return Span == 0; }
  /// As an address, it may be one that was kept in memory.
  bool isWild() const { return !Anchored && (Loaded || !From); }
  /// The bytes that an access of this size at this address may touch.
  Range extent(std::uint64_t Bytes) const;

  /// Adds the roots of `Other`.
  void inherit(const Value &Other);
  /// Any number with the same roots.
  Value blurred() const;
  /// What remains of it from this byte on.
  Value shiftedBy(unsigned Bytes) const;
  /// Makes it cover `Other` too, and returns whether it grew. With `Widen`, an
  /// interval that grows becomes unknown, so that loops come to an end.
  bool join(const Value &Other, bool Widen = false);

  bool operator==(const Value &) const = default;
};

/// The same value, with the bits beyond the type filled as the type says.
Value normalised(Value V, Type Ty);

/// The result of an instruction that uses no memory, other than `cvta`.
Value compute(const Instruction &I, std::span<const Value> Sources);

} // namespace umguard::ptx

#endif
