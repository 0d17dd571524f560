// Splits the conditions of a path into parts that share no symbol.

#ifndef UMGUARD_PASSES_ANALYSIS_SOLVER_QUESTIONS_H
#define UMGUARD_PASSES_ANALYSIS_SOLVER_QUESTIONS_H

#include "passes/analysis/domain/ValueTable.h"

namespace umguard {

/// Constraints that must be solved together. Most of a path has nothing to do
/// with its latest tests, and so makes questions that were answered before.
struct Question {
  Guard Constraints;
  /// The symbols whose meaning is part of it. Any other is merely unknown.
  llvm::DenseSet<SymbolId> Explained;
  /// What its operations are like, which decides the theory that suits it.
  bool HasBitOperations = false;
  bool HasProducts = false;
  bool HasFloats = false;
  /// It tests both a number and a function of it that the solver does not know,
  /// such as `x` and `log(x)`. So a solution may be none.
  bool HasUnknownFunction = false;

  /// Its numbers may wrap around, be rounded or be NaN.
  bool IsExtreme = false;
  /// That could change the answer.
  bool HasExtremes = false;
  /// So could a rare failure of a call, which counts as extreme too.
  bool HasRareFailure = false;
  /// The meaning of some symbols was left out, so a solution may be none.
  bool IsCut = false;

  Digest digest() const;
  /// Whether the path has tested for a value of `S` that is not ordinary. One
  /// that has merely come out negative, as from `(n + 255) / 256 == 0`, has
  /// not.
  bool seeksOther(const ValueTable &Values, SymbolId S,
                  const Range &Ordinary) const;
};

/// Leaves out the parts that plainly have a solution. `Depth` caps the symbols
/// that are explained.
std::vector<Question> splitIntoQuestions(const ValueTable &Values,
                                         llvm::ArrayRef<Constraint> All,
                                         Limit Depth = Limit::SolverSymbols,
                                         bool Extreme = false);

/// Whether the solver knows what the function that `Call` applies computes.
bool isKnownFunction(const Definition &Call);

} // namespace umguard

#endif
