// Turns a kernel and its callees into one simple function.

#ifndef UMGUARD_PASSES_FOOTPRINT_FLATTEN_H
#define UMGUARD_PASSES_FOOTPRINT_FLATTEN_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace umguard::footprint {

/// Stands for a `%s` of `printf`: it reads the string that it is given.
inline constexpr llvm::StringLiteral ReadStringName = "umguard.read_string";

/// Whether `F` returns memory that belongs to the device's own runtime.
bool returnsPrivateMemory(const llvm::Function &F);

/// Copies `Kernel` into the empty module `Scratch`, inlines its calls, and puts
/// local variables in registers. Recursion becomes a loop. Calls that are
/// indirect or past a size budget remain. The result never writes to a `byval`
/// parameter.
llvm::Function &flatten(const llvm::Function &Kernel, llvm::Module &Scratch);

} // namespace umguard::footprint

#endif
