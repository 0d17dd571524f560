// What a call with a description does to pointers.

#ifndef UMGUARD_PASSES_SUMMARY_DESCRIBEDFLOW_H
#define UMGUARD_PASSES_SUMMARY_DESCRIBEDFLOW_H

#include "passes/summary/FunctionTable.h"
#include "passes/summary/PointerGraph.h"

namespace umguard {

/// Adds all of it to the graph, apart from the calls of its callbacks.
void addDescribedFlow(PointerGraph &Graph, const llvm::CallBase &Call,
                      const FunctionInfo &Callee);

} // namespace umguard

#endif
