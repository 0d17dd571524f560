// Finds the loops in which a thread, on the CPU or the GPU, waits for another.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_SPINLOOPS_H
#define UMGUARD_PASSES_REWRITE_SOURCE_SPINLOOPS_H

#include "passes/text/Scanner.h"

namespace clang {
class Stmt;
} // namespace clang

namespace umguard::rewrite {

/// Whether `Body` has a loop without a counter that reads memory in a volatile
/// or atomic way, as `while (!*flag) {}` does. A loop that only retries a
/// compare-and-swap does not count.
bool hasSpinLoop(const clang::Stmt *Body);

/// Whether code with this text could read a flag that another thread sets: it
/// has volatile or atomic accesses or assembly, or it uses libcu++ or NVSHMEM.
bool mayShareFlags(llvm::ArrayRef<text::Token> Tokens);

} // namespace umguard::rewrite

#endif
