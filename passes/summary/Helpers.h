// Finds the functions that are small enough to be read anew for each call.

#ifndef UMGUARD_PASSES_SUMMARY_HELPERS_H
#define UMGUARD_PASSES_SUMMARY_HELPERS_H

#include "passes/summary/FunctionTable.h"

#include "llvm/ADT/DenseSet.h"

namespace umguard {

/// A function that is read once puts the arguments of all its callers in one
/// class. The constructor that all of `std::map` shares would so make every map
/// of the program one map.
///
/// A helper does not recurse, and is small with all that it calls directly. So
/// reading it for each call takes time in proportion to the program's size.
llvm::DenseSet<const llvm::Function *> findHelpers(const llvm::Module &Code,
                                                   const FunctionTable &Table);

} // namespace umguard

#endif
