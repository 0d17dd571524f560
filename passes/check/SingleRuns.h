// Chooses real runs of a program, on which to try an access that is undecided.

#ifndef UMGUARD_PASSES_CHECK_SINGLERUNS_H
#define UMGUARD_PASSES_CHECK_SINGLERUNS_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

/// Much of what the interpreter forgets, it forgets while the program parses
/// its options and its input. With a given command line it forgets next to
/// nothing, and a fault that it finds then is real.
///
/// The first run has no arguments. If `Several` are wanted, there follow one on
/// a sample of input, one for each option that the program spells, and one with
/// all of those.
std::vector<EngineOptions> singleRuns(const PreparedProgram &Input,
                                      const Target &Machine, bool Several);

} // namespace umguard

#endif
