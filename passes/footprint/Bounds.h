// Bounds a polynomial over all threads and iterations of a launch.
//
// If `F >= 0` and `K >= 0`, then `P <= P + K * F`. Choosing `K` to cancel a
// varying symbol, one symbol after another, leaves a uniform bound. The facts
// `F` come from the kernel's own tests and from the meaning of each symbol.

#ifndef UMGUARD_PASSES_FOOTPRINT_BOUNDS_H
#define UMGUARD_PASSES_FOOTPRINT_BOUNDS_H

#include "passes/footprint/Indexing.h"

namespace umguard::footprint {

class Bounds {
public:
  explicit Bounds(Indexing &Index) : Index(Index), Symbols(Index.Symbols) {}

  /// Covers all of `Accesses`. Absent if one is unbounded, or if the search or
  /// the result would be too large.
  std::optional<LaunchRange> rangeOf(llvm::ArrayRef<const Access *> Accesses);

private:
  /// What is known at some place: each polynomial and symbol is at least 0.
  struct Context {
    std::vector<Polynomial> Facts;
    std::vector<Polynomial> UniformFacts;
    std::vector<Symbol> NonNegative;
  };
  /// Upper bounds that all hold, so the least of them does too.
  using Limits = std::vector<Polynomial>;
  struct AccessLimits {
    Limits Upper;
    const Context *Known;
  };

  const Context &contextAt(const llvm::BasicBlock &Block);
  void assume(Context &Known, Condition C);
  void assumeUniform(Context &Known, const Polynomial &Fact);
  bool follows(const Polynomial &Uniform, const Context &Known) const;
  bool isNonNegative(const Polynomial &P, const Context &Known);

  Limits upper(const Polynomial &P, const Context &Known);
  Limits eliminate(const Polynomial &P, Symbol S, const Context &Known);
  Limits splitBySign(const Polynomial &P, const Context &Known);
  Polynomial tightest(const Polynomial &P, const Context &Known);

  /// These bound `Sign` times a symbol from above. `Sign` is 1 or -1.
  Limits symbolLimits(Symbol S, int Sign, const Context &Known);
  Limits extremumLimits(const Extremum &E, int Sign, const Context &Known);
  Limits operatorLimits(const llvm::Instruction &I, int Sign,
                        const Context &Known);
  Limits quotientLimits(const llvm::Instruction &I, int Sign,
                        const Context &Known);
  Polynomial phiLimit(const llvm::PHINode &Phi, int Sign);
  Polynomial worstOf(const Polynomial &A, const Polynomial &B, int Sign);

  bool covers(const Limits &Wide, const AccessLimits &Narrow) const;
  Polynomial edgeOf(llvm::ArrayRef<const Access *> Accesses, int Sign);

  Indexing &Index;
  SymbolTable &Symbols;
  std::map<const llvm::BasicBlock *, Context> Contexts;
  std::map<std::pair<const llvm::PHINode *, int>, Polynomial> PhiLimits;
  /// Steps left, for one query and for the kernel.
  unsigned QueryFuel = 0;
  unsigned TotalFuel = 100'000;
  unsigned Depth = 0;
};

} // namespace umguard::footprint

#endif
