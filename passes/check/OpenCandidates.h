// Decides the candidates that the run of the whole program left open.

#ifndef UMGUARD_PASSES_CHECK_OPENCANDIDATES_H
#define UMGUARD_PASSES_CHECK_OPENCANDIDATES_H

#include "passes/check/Run.h"

namespace umguard {

/// Runs each of `Holders` alone, on a budget of its own, and adds what that
/// finds to `Into`. A candidate that even this does not decide becomes a gap.
void settleCandidates(const PreparedProgram &Input,
                      const AnalysisOptions &Options, const EngineOptions &Mode,
                      llvm::ArrayRef<const llvm::Function *> Holders,
                      Report &Into);

} // namespace umguard

#endif
