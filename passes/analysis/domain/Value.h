// The abstract values that the interpreter computes with.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_VALUE_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_VALUE_H

#include <cstdint>

namespace umguard {

/// Names a variable, an allocation, a function or a handle. 0 is none.
using ObjectId = std::uint32_t;
/// Names a symbol: an integer that is not known but does not change, such as
/// `argc`. 0 is none.
using SymbolId = std::uint32_t;

inline constexpr std::int64_t PointerSize = 8;

struct Value {
  enum Kind : std::uint8_t {
    /// Never written. It yields to any other value in a join.
    Undefined,
    /// The address of the object `Base`, plus `Scale * Symbol + Offset`. So
    /// `&a[i + 1]` is `a + 4 * i + 4`, and the number 7 has neither a base nor
    /// a symbol. Handles and the bits of a float take this form too.
    Affine,
    /// One of a list of affine values, as after `p = c ? a : b`. `Symbol` is
    /// the *selector*: the index of the alternative that holds. Choices with
    /// one selector vary together.
    Choice,
    /// A struct in a register: a list of cells.
    Aggregate,
    /// Unknown bytes: those from `Offset` on in the contents that `Symbol`
    /// names. Copies of them read alike.
    Bytes,
  };

  Kind Is = Undefined;
  std::int32_t Scale = 0;
  /// For `Choice` and `Aggregate`, the list in the `ValueTable`.
  ObjectId Base = 0;
  SymbolId Symbol = 0;
  std::int64_t Offset = 0;

  static Value constant(std::int64_t N) { return {Affine, 0, 0, 0, N}; }
  static Value symbol(SymbolId S) { return {Affine, 1, 0, S, 0}; }
  static Value address(ObjectId Object, std::int64_t Offset = 0) {
    return {Affine, 0, Object, 0, Offset};
  }

  bool defined() const { return Is != Undefined; }
  bool isConstant() const { return Is == Affine && !Base && !Symbol; }
  bool isNull() const { return isConstant() && Offset == 0; }
  bool isAddress() const { return Is == Affine && Base; }
  /// An affine value without its base.
  Value displacement() const { return {Affine, Scale, 0, Symbol, Offset}; }

  bool operator==(const Value &) const = default;
};

/// The bytes of a library's object, such as a vector, within one of ours.
struct Container {
  ObjectId In = 0;
  std::uint32_t Size = 0;
  std::int64_t Offset = 0;
};

/// A value with its place in an object or an aggregate.
struct Cell {
  std::int64_t Offset = 0;
  std::int64_t Size = 0;
  Value Content;

  std::int64_t end() const { return Offset + Size; }
  bool operator==(const Cell &) const = default;
};

} // namespace umguard

#endif
