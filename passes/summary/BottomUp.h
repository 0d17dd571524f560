// Computes a fact for each function from the facts of its callees.

#ifndef UMGUARD_PASSES_SUMMARY_BOTTOMUP_H
#define UMGUARD_PASSES_SUMMARY_BOTTOMUP_H

#include "passes/summary/FunctionTable.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace umguard {

/// Calls `Update` for each function, after its callees. `Update` returns
/// whether the function's fact has changed. If so, those of its callers that
/// came before it, through recursion, are updated again.
void solveBottomUp(const llvm::Module &Code, const FunctionTable &Table,
                   llvm::function_ref<bool(const llvm::Function &)> Update);

} // namespace umguard

#endif
