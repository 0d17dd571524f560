// Runs one function by itself, for what a run of the whole program left open.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_PARTIALRUN_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_PARTIALRUN_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

/// The GPU starts idle. The arguments and the variables count as forgotten,
/// since the callers fix them, and the first tier says which of them are
/// managed.
void runAlone(Engine &E, const llvm::Function &F);

} // namespace umguard

#endif
