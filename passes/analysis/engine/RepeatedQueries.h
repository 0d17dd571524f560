// Gives one answer to a question that the program asks twice.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_REPEATEDQUERIES_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_REPEATEDQUERIES_H

#include "passes/analysis/engine/Calls.h"
#include "passes/summary/FunctionTable.h"

namespace umguard {

/// `hasFlag(argc, argv, "gpu")` searches in a loop, and each summary of a loop
/// has unknowns of its own. So two such calls would seem free to disagree.
///
/// This calls `Run`. If it needed a summary and no input, the path keeps the
/// result, and a later call on the same data gets it again.
Outcomes runAsQuery(Engine &E, State S, const Invocation &Call,
                    llvm::function_ref<Outcomes(State)> Run);

} // namespace umguard

#endif
