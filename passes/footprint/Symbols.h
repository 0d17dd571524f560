// The unknowns that a kernel's indices are polynomials in.

#ifndef UMGUARD_PASSES_FOOTPRINT_SYMBOLS_H
#define UMGUARD_PASSES_FOOTPRINT_SYMBOLS_H

#include "passes/footprint/Footprint.h"
#include "passes/footprint/Polynomial.h"

#include "llvm/ADT/ArrayRef.h"

#include <deque>

namespace llvm {
class Value;
} // namespace llvm

namespace umguard::footprint {

struct SymbolInfo {
  /// Those up to `Div` are *uniform*: one value holds for the whole launch. The
  /// others vary, and bounds eliminate the later kinds first.
  enum Kind : std::uint8_t {
    Argument,
    GridDim,
    BlockDim,
    Min,
    Max,
    Div,
    ThreadIndex,
    BlockIndex,
    /// The value `Source`, taken as signed.
    Opaque,
    /// How often the loop with the header `Source` has gone round.
    Iteration,
  };
  Kind Is = Opaque;
  /// The size of an argument or of the operands, an axis, or a loop's depth.
  std::int64_t Value = 0;
  const llvm::Value *Source = nullptr;
  AccessPath Path = {};
  /// The operands of `Min`, `Max` and `Div`.
  Polynomial A = 0, B = 0;

  bool operator==(const SymbolInfo &) const = default;
};

class SymbolTable {
public:
  /// Equal descriptions give the same symbol, except for `Opaque` ones.
  Polynomial get(SymbolInfo Info);
  const SymbolInfo &operator[](Symbol S) const { return Infos[S]; }

  /// These take uniform operands.
  Polynomial min(const Polynomial &A, const Polynomial &B);
  Polynomial max(const Polynomial &A, const Polynomial &B);
  Polynomial divide(const Polynomial &A, const Polynomial &B);

  bool varies(Symbol S) const { return Infos[S].Is > SymbolInfo::Div; }
  Polynomial varyingPart(const Polynomial &P) const;
  bool isUniform(const Polynomial &P) const { return varyingPart(P) == 0; }
  /// The varying symbol of `P` to eliminate first.
  std::optional<Symbol> leadingSymbol(const Polynomial &P) const;

  /// Whether the form of `P` shows that it is at least 0, given that the
  /// symbols in `Assumed` are.
  bool isNonNegative(const Polynomial &P, llvm::ArrayRef<Symbol> Assumed = {},
                     unsigned Depth = 0) const;

  /// `P` must be uniform.
  LaunchExpr toLaunchExpr(const Polynomial &P) const;

private:
  Polynomial extreme(SymbolInfo::Kind Kind, const Polynomial &A,
                     const Polynomial &B);
  bool isNonNegativeSymbol(Symbol S, llvm::ArrayRef<Symbol> Assumed,
                           unsigned Depth) const;
  bool hasNonNegativeTerms(const Polynomial &P, llvm::ArrayRef<Symbol> Assumed,
                           unsigned Depth) const;
  bool isNonNegativeByCases(const Polynomial &P, Symbol S,
                            llvm::ArrayRef<Symbol> Assumed,
                            unsigned Depth) const;
  LaunchExpr symbolExpr(Symbol S) const;
  LaunchExpr termExpr(const Polynomial::Monomial &Product,
                      std::int64_t Coefficient) const;

  /// A deque, so that references stay valid as it grows.
  std::deque<SymbolInfo> Infos;
  std::vector<Symbol> Shared;
};

} // namespace umguard::footprint

#endif
