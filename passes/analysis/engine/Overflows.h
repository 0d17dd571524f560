// Keeps beside a number what the machine computes if a sum or a product wraps.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_OVERFLOWS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_OVERFLOWS_H

#include "passes/analysis/domain/PathCondition.h"

namespace llvm {
class ICmpInst;
class Instruction;
} // namespace llvm

namespace umguard {

/// The interpreter computes with integers that have no upper end, which keeps
/// indices and sizes simple. An unsigned `n + 1` does have one. So such a
/// result gets a *twin* that wraps, and a test of it is left open for the
/// solver, which reads either one or the other.
class Overflows {
public:
  explicit Overflows(ValueTable &Values) : Values(Values) {}

  /// `I`, a binary operation or a cast of integers, has given `Result`.
  void noteResult(const PathCondition &Path, const llvm::Instruction &I,
                  const Value &A, const Value &B, const Value &Result);
  /// The outcome of `Test`, which is `Ordinary` unless a number has wrapped.
  Value outcome(const llvm::ICmpInst &Test, const Value &A, const Value &B,
                const Value &Ordinary);
  /// What a loop's `Test` compares its counter with: `V`, or else its twin.
  Value asBound(const llvm::ICmpInst &Test, const Value &V);

private:
  bool hasTwin(const Value &V, unsigned Bits) const {
    return Twins.contains(Digest(V, Bits).key());
  }
  Value twinOf(const Value &V, unsigned Bits);
  Value wrapped(const Value &V, unsigned Bits);
  bool mayWrap(const PathCondition &Path, const llvm::Instruction &I,
               const Value &A, const Value &B) const;
  bool isReinterpreted(const llvm::ICmpInst &Test, const Value &V);

  ValueTable &Values;
  llvm::DenseMap<std::uint64_t, Value> Twins;
  /// For a symbol, the bits that it had for its magnitude in its first test.
  llvm::DenseMap<SymbolId, unsigned> Magnitudes;
};

} // namespace umguard

#endif
