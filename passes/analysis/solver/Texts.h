// Decides whether some text gives the answers that a path has taken.

#ifndef UMGUARD_PASSES_ANALYSIS_SOLVER_TEXTS_H
#define UMGUARD_PASSES_ANALYSIS_SOLVER_TEXTS_H

#include "passes/analysis/solver/PathSolver.h"

namespace umguard {

/// To the interpreter, `strstr(s, "gpu")` and `strchr(s, 'g')` are unrelated
/// numbers. This puts texts together from what was found, and tries them.
Feasibility checkTexts(const ValueTable &Values, const PathCondition &Path);

} // namespace umguard

#endif
