// Makes the first tier's points-to analysis tell callers apart, by giving each
// call its own copy of the callee. After
//   Buffer a, b; a.allocate(); b.allocate();
// the two objects meet in no shared `this`, so their members stay distinct.

#ifndef UMGUARD_PASSES_REWRITE_REACH_CALLCOPIES_H
#define UMGUARD_PASSES_REWRITE_REACH_CALLCOPIES_H

#include "passes/summary/FunctionTable.h"

namespace umguard::rewrite {

/// Adds the copies to `Code` and to `Table`. A callback gets one too for each
/// call that it is passed to. Recursive functions stay shared, and so do the
/// rest once the copies are large. That costs only precision.
///
/// The copies share their debug information with the originals, so the module
/// is good only for analysis afterwards.
void copyCallees(llvm::Module &Code, FunctionTable &Table);

/// The call that has `F` to itself, or null if there is none.
const llvm::CallBase *soleCaller(const llvm::Function &F);

} // namespace umguard::rewrite

#endif
