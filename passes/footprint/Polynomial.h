// Polynomials with integer coefficients, in a normal form.

#ifndef UMGUARD_PASSES_FOOTPRINT_POLYNOMIAL_H
#define UMGUARD_PASSES_FOOTPRINT_POLYNOMIAL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <map>
#include <optional>

namespace umguard::footprint {

/// An index into a `SymbolTable`.
using Symbol = unsigned;

/// One that overflows or grows too large becomes unknown, as does every result
/// computed from it.
class Polynomial {
public:
  /// A product of symbols, sorted.
  using Monomial = llvm::SmallVector<Symbol, 4>;

  Polynomial(std::int64_t Constant = 0) { add({}, Constant); }
  static Polynomial of(Symbol S);
  static Polynomial unknown();

  bool isKnown() const { return Known; }
  std::optional<std::int64_t> constant() const;
  const std::map<Monomial, std::int64_t> &terms() const { return Terms; }
  /// The greatest common divisor of the coefficients, or 0 if there are none.
  std::int64_t content() const;

  /// The terms with a symbol that is `Chosen`.
  Polynomial termsWith(llvm::function_ref<bool(Symbol)> Chosen) const;
  /// `C` such that this is `C * S + R`, with `S` in neither. Unknown if there
  /// is a power of `S`.
  Polynomial coefficientOf(Symbol S) const;
  /// Unknown unless the quotient is exact, and it or `Divisor` is one term.
  Polynomial dividedBy(const Polynomial &Divisor) const;

  friend Polynomial operator+(Polynomial A, const Polynomial &B);
  friend Polynomial operator*(const Polynomial &A, const Polynomial &B);
  friend Polynomial operator-(const Polynomial &A) { return A * -1; }
  friend Polynomial operator-(const Polynomial &A, const Polynomial &B) {
    return A + -B;
  }
  bool operator==(const Polynomial &) const = default;

private:
  void add(const Monomial &Product, std::int64_t Coefficient);
  Polynomial dividedBy(const Monomial &Product, std::int64_t Coefficient) const;

  /// No coefficient is 0.
  std::map<Monomial, std::int64_t> Terms;
  bool Known = true;
};

} // namespace umguard::footprint

#endif
