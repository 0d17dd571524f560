#include "passes/footprint/Symbols.h"

#include "passes/limits/Limits.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;

namespace umguard::footprint {
namespace {

LaunchExpr constantExpr(std::int64_t Value) {
  return {LaunchExpr::Constant, Value, {}, {}};
}

LaunchExpr binaryExpr(LaunchExpr::Kind Op, LaunchExpr A, LaunchExpr B) {
  return {Op, 0, {}, {std::move(A), std::move(B)}};
}

bool hasOperands(const SymbolInfo &Info) {
  return Info.Is >= SymbolInfo::Min && Info.Is <= SymbolInfo::Div;
}

} // namespace

Polynomial SymbolTable::get(SymbolInfo Info) {
  if (hasOperands(Info)) {
    for (const Polynomial *Operand : {&Info.A, &Info.B})
      for (const auto &[Product, Coefficient] : Operand->terms())
        for (Symbol S : Product)
          Info.Value += hasOperands(Infos[S]) ? Infos[S].Value + 1 : 1;
    if (!Info.A.isKnown() || !Info.B.isKnown() ||
        Info.Value > most(Limit::ExpressionSize))
      return Polynomial::unknown();
  }
  if (Info.Is != SymbolInfo::Opaque) {
    for (Symbol S : Shared)
      if (Infos[S] == Info)
        return Polynomial::of(S);
    if (Shared.size() >= most(Limit::SharedSymbols))
      return Polynomial::unknown();
    Shared.push_back(Infos.size());
  }
  Infos.push_back(std::move(Info));
  return Polynomial::of(Infos.size() - 1);
}

Polynomial SymbolTable::extreme(SymbolInfo::Kind Kind, const Polynomial &A,
                                const Polynomial &B) {
  const bool WantsLeast = Kind == SymbolInfo::Min;
  if (isNonNegative(B - A))
    return WantsLeast ? A : B;
  if (isNonNegative(A - B))
    return WantsLeast ? B : A;
  const std::int64_t Scale = std::gcd(A.content(), B.content());
  return Scale *
         get({.Is = Kind, .A = A.dividedBy(Scale), .B = B.dividedBy(Scale)});
}

Polynomial SymbolTable::min(const Polynomial &A, const Polynomial &B) {
  return extreme(SymbolInfo::Min, A, B);
}

Polynomial SymbolTable::max(const Polynomial &A, const Polynomial &B) {
  return extreme(SymbolInfo::Max, A, B);
}

Polynomial SymbolTable::divide(const Polynomial &A, const Polynomial &B) {
  const std::optional<std::int64_t> Dividend = A.constant();
  const std::int64_t Divisor = B.constant().value_or(0);
  if (Dividend && Divisor != 0)
    return *Dividend / Divisor;
  const Polynomial Exact = A.dividedBy(B);
  return Exact.isKnown() ? Exact : get({.Is = SymbolInfo::Div, .A = A, .B = B});
}

Polynomial SymbolTable::varyingPart(const Polynomial &P) const {
  return P.termsWith([&](Symbol S) { return varies(S); });
}

std::optional<Symbol> SymbolTable::leadingSymbol(const Polynomial &P) const {
  auto Rank = [&](Symbol S) {
    return std::tuple(Infos[S].Is, Infos[S].Value, S);
  };
  std::optional<Symbol> Leading;
  for (const auto &[Product, Coefficient] : P.terms())
    for (Symbol S : Product)
      if (varies(S) && (!Leading || Rank(S) > Rank(*Leading)))
        Leading = S;
  return Leading;
}

bool SymbolTable::isNonNegativeSymbol(Symbol S, ArrayRef<Symbol> Assumed,
                                      unsigned Depth) const {
  const SymbolInfo &Info = Infos[S];
  auto Holds = [&](const Polynomial &P) {
    return isNonNegative(P, Assumed, Depth + 1);
  };
  if (is_contained(Assumed, S))
    return true;
  switch (Info.Is) {
  case SymbolInfo::Argument:
  case SymbolInfo::Opaque:
    return false;
  case SymbolInfo::Min:
    return Holds(Info.A) && Holds(Info.B);
  case SymbolInfo::Max:
    return Holds(Info.A) || Holds(Info.B);
  case SymbolInfo::Div:
    return Holds(Info.A);
  default:
    return true;
  }
}

bool SymbolTable::hasNonNegativeTerms(const Polynomial &P,
                                      ArrayRef<Symbol> Assumed,
                                      unsigned Depth) const {
  auto IsDimension = [&](Symbol S) {
    return Infos[S].Is == SymbolInfo::GridDim ||
           Infos[S].Is == SymbolInfo::BlockDim;
  };
  // Dimensions are at least 1, so they can outweigh a negative constant.
  Polynomial Least;
  for (const auto &[Product, Coefficient] : P.terms()) {
    if (!Product.empty() &&
        (Coefficient < 0 ||
         !all_of(
             Product,
             [&](Symbol S) { return isNonNegativeSymbol(S, Assumed, Depth); })))
      return false;
    if (all_of(Product, IsDimension))
      Least = Least + Coefficient;
  }
  return Least.constant().value_or(-1) >= 0;
}

/// Tries the operands of `S` in its place.
bool SymbolTable::isNonNegativeByCases(const Polynomial &P, Symbol S,
                                       ArrayRef<Symbol> Assumed,
                                       unsigned Depth) const {
  const SymbolInfo &Info = Infos[S];
  const std::int64_t Scale = P.coefficientOf(S).constant().value_or(0);
  if (Scale == 0)
    return false;
  auto HoldsWith = [&](const Polynomial &Operand) {
    return isNonNegative(P + Scale * (Operand - Polynomial::of(S)), Assumed,
                         Depth + 1);
  };
  if (Info.Is == SymbolInfo::Div)
    return Scale < 0 && isNonNegative(Info.A, Assumed, Depth + 1) &&
           HoldsWith(Info.A);
  if ((Info.Is == SymbolInfo::Max) == (Scale > 0))
    return HoldsWith(Info.A) || HoldsWith(Info.B);
  return HoldsWith(Info.A) && HoldsWith(Info.B);
}

bool SymbolTable::isNonNegative(const Polynomial &P, ArrayRef<Symbol> Assumed,
                                unsigned Depth) const {
  if (!P.isKnown() || Depth > most(Limit::ProofDepth))
    return false;
  if (hasNonNegativeTerms(P, Assumed, Depth))
    return true;
  for (const auto &[Product, Coefficient] : P.terms())
    if (Product.size() == 1 && hasOperands(Infos[Product.front()]))
      return isNonNegativeByCases(P, Product.front(), Assumed, Depth);
  return false;
}

LaunchExpr SymbolTable::symbolExpr(Symbol S) const {
  const SymbolInfo &Info = Infos[S];
  constexpr LaunchExpr::Kind Ops[] = {LaunchExpr::Argument, LaunchExpr::GridDim,
                                      LaunchExpr::BlockDim, LaunchExpr::Min,
                                      LaunchExpr::Max,      LaunchExpr::Div};
  if (hasOperands(Info))
    return binaryExpr(Ops[Info.Is], toLaunchExpr(Info.A), toLaunchExpr(Info.B));
  return {Ops[Info.Is], Info.Value, Info.Path, {}};
}

LaunchExpr SymbolTable::termExpr(const Polynomial::Monomial &Product,
                                 std::int64_t Coefficient) const {
  if (Product.empty())
    return constantExpr(Coefficient);
  Polynomial::Monomial Factors = Product;
  sort(Factors, [&](Symbol A, Symbol B) {
    return std::tie(Infos[A].Is, Infos[A].Path, A) <
           std::tie(Infos[B].Is, Infos[B].Path, B);
  });
  LaunchExpr Result = symbolExpr(Factors.front());
  for (Symbol S : drop_begin(Factors))
    Result = binaryExpr(LaunchExpr::Mul, std::move(Result), symbolExpr(S));
  if (Coefficient == 1)
    return Result;
  return binaryExpr(LaunchExpr::Mul, std::move(Result),
                    constantExpr(Coefficient));
}

LaunchExpr SymbolTable::toLaunchExpr(const Polynomial &P) const {
  if (const std::int64_t Scale = P.content(); Scale > 1 && P.terms().size() > 1)
    return binaryExpr(LaunchExpr::Mul, toLaunchExpr(P.dividedBy(Scale)),
                      constantExpr(Scale));
  // What is added comes before what is subtracted, and constants come last.
  std::vector<std::pair<Polynomial::Monomial, std::int64_t>> Terms(
      P.terms().begin(), P.terms().end());
  sort(Terms, [](const auto &A, const auto &B) {
    return std::tuple(A.second < 0, A.first.empty(), A.first) <
           std::tuple(B.second < 0, B.first.empty(), B.first);
  });
  if (Terms.empty())
    return constantExpr(0);
  LaunchExpr Sum = termExpr(Terms.front().first, Terms.front().second);
  for (const auto &[Product, Coefficient] : drop_begin(Terms))
    Sum = binaryExpr(Coefficient < 0 ? LaunchExpr::Sub : LaunchExpr::Add,
                     std::move(Sum), termExpr(Product, std::abs(Coefficient)));
  return Sum;
}

} // namespace umguard::footprint
