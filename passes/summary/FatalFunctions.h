// Finds the functions that neither return nor throw.

#ifndef UMGUARD_PASSES_SUMMARY_FATALFUNCTIONS_H
#define UMGUARD_PASSES_SUMMARY_FATALFUNCTIONS_H

#include "passes/summary/PointsTo.h"

namespace umguard {

/// Sets `IsFatal` and `GivesUp`, once the table lists each function's callees.
///
/// Nearly all code can call a handler of fatal errors, and that can reach much
/// of the program while it logs and shuts down. But no caller sees what it did.
void markFatalFunctions(const llvm::Module &Code, const PointsTo &Pointers,
                        FunctionTable &Table);

} // namespace umguard

#endif
