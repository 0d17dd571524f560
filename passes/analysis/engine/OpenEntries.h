// Runs the functions that only code out of view calls.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_OPENENTRIES_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_OPENENTRIES_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

/// First the visible functions that nothing calls, so that a library is checked
/// without a test program, then the callbacks that have not been reached, and
/// then each of those after each that leaves GPU work pending.
/// `Initial` is the state after the static initialisers, and `SetUp` the one
/// that `main` leaves for its callbacks.
void runOpenEntries(Engine &E, const State &Initial, const State &SetUp);

} // namespace umguard

#endif
