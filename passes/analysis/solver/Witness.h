// Looks for an input that answers a question, by trying numbers.

#ifndef UMGUARD_PASSES_ANALYSIS_SOLVER_WITNESS_H
#define UMGUARD_PASSES_ANALYSIS_SOLVER_WITNESS_H

#include "passes/analysis/solver/Questions.h"

namespace umguard {

struct WitnessSearch {
  bool Found = false;
  /// The numbers that it computed.
  std::uint64_t Steps = 0;
};

/// An application's arithmetic, such as its choice of a block size, has too
/// many products and quotients for Z3, though most inputs satisfy it. This
/// computes it on guessed inputs. While a constraint fails, it follows that
/// down to one input, and changes it.
///
/// Success proves that the question has a solution, and failure proves nothing.
/// It starts from `Guesses` and updates them, since the next question is mostly
/// about the same path. Its choices repeat from run to run.
WitnessSearch findWitness(const ValueTable &Values, const Question &Asked,
                          llvm::DenseMap<SymbolId, std::int64_t> &Guesses,
                          std::uint64_t MostSteps);

} // namespace umguard

#endif
