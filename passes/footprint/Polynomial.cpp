#include "passes/footprint/Polynomial.h"

#include "passes/limits/Limits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <numeric>

namespace umguard::footprint {

Polynomial Polynomial::of(Symbol S) {
  Polynomial Result;
  Result.add({S}, 1);
  return Result;
}

Polynomial Polynomial::unknown() {
  Polynomial Result;
  Result.Known = false;
  return Result;
}

void Polynomial::add(const Monomial &Product, std::int64_t Coefficient) {
  if (Coefficient == 0 || !Known)
    return;
  std::int64_t &Sum = Terms[Product];
  if (llvm::AddOverflow(Sum, Coefficient, Sum) || Sum == INT64_MIN ||
      Terms.size() > most(Limit::PolynomialTerms) ||
      Product.size() > most(Limit::PolynomialDegree))
    *this = unknown();
  else if (Sum == 0)
    Terms.erase(Product);
}

std::optional<std::int64_t> Polynomial::constant() const {
  if (!Known || Terms.size() > Terms.count({}))
    return std::nullopt;
  return Terms.empty() ? 0 : Terms.begin()->second;
}

std::int64_t Polynomial::content() const {
  std::int64_t Divisor = 0;
  for (const auto &[Product, Coefficient] : Terms)
    Divisor = std::gcd(Divisor, Coefficient);
  return Divisor;
}

Polynomial
Polynomial::termsWith(llvm::function_ref<bool(Symbol)> Chosen) const {
  Polynomial Result = *this;
  std::erase_if(Result.Terms, [&](const auto &Term) {
    return llvm::none_of(Term.first, Chosen);
  });
  return Result;
}

Polynomial Polynomial::coefficientOf(Symbol S) const {
  auto IsS = [&](Symbol Other) { return Other == S; };
  const Polynomial Result = termsWith(IsS).dividedBy({S}, 1);
  return Result.termsWith(IsS) == 0 ? Result : unknown();
}

Polynomial Polynomial::dividedBy(const Monomial &Product,
                                 std::int64_t Coefficient) const {
  Polynomial Result = Known ? 0 : unknown();
  for (const auto &[Own, OwnCoefficient] : Terms) {
    if (OwnCoefficient % Coefficient != 0 ||
        !std::ranges::includes(Own, Product))
      return unknown();
    Monomial Rest;
    std::set_difference(Own.begin(), Own.end(), Product.begin(), Product.end(),
                        std::back_inserter(Rest));
    Result.add(Rest, OwnCoefficient / Coefficient);
  }
  return Result;
}

Polynomial Polynomial::dividedBy(const Polynomial &Divisor) const {
  if (Divisor.Terms.empty())
    return unknown();
  const auto &[Product, Coefficient] = *Divisor.Terms.begin();
  if (Divisor.Terms.size() == 1)
    return dividedBy(Product, Coefficient);
  for (const auto &[Own, OwnCoefficient] : Terms) {
    Polynomial Term;
    Term.add(Own, OwnCoefficient);
    Polynomial Quotient = Term.dividedBy(Product, Coefficient);
    if (Quotient * Divisor == *this)
      return Quotient;
  }
  return unknown();
}

Polynomial operator+(Polynomial A, const Polynomial &B) {
  if (!B.Known)
    return B;
  for (const auto &[Product, Coefficient] : B.Terms)
    A.add(Product, Coefficient);
  return A;
}

Polynomial operator*(const Polynomial &A, const Polynomial &B) {
  Polynomial Result = A.Known && B.Known ? 0 : Polynomial::unknown();
  for (const auto &[ProductA, CoefficientA] : A.Terms)
    for (const auto &[ProductB, CoefficientB] : B.Terms) {
      std::int64_t Coefficient = 0;
      if (llvm::MulOverflow(CoefficientA, CoefficientB, Coefficient))
        return Polynomial::unknown();
      Polynomial::Monomial Product;
      std::merge(ProductA.begin(), ProductA.end(), ProductB.begin(),
                 ProductB.end(), std::back_inserter(Product));
      Result.add(Product, Coefficient);
    }
  return Result;
}

} // namespace umguard::footprint
