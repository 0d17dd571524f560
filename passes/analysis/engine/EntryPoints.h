// Runs a whole program.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_ENTRYPOINTS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_ENTRYPOINTS_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

/// The static initialisers, `main` and the exit handlers, then the unit tests,
/// and then all that only code out of view calls.
void runProgram(Engine &E);

} // namespace umguard

#endif
