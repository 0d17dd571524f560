// Finds the loops in which a thread, on the CPU or the GPU, waits for another.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_SPINLOOPS_H
#define UMGUARD_PASSES_REWRITE_SOURCE_SPINLOOPS_H

#include "passes/text/Scanner.h"

namespace clang {
class Stmt;
} // namespace clang

namespace umguard::rewrite {

/// Whether `Body` has a loop that may wait for another thread: one without a
/// counter that sleeps, is empty, or reads memory in a volatile or atomic way,
/// or any whose test does so. A retry of a compare-and-swap does not count.
bool hasSpinLoop(const clang::Stmt *Body);

/// Whether the text has a `while`, a `goto`, or a `for` without a test.
bool hasOpenEndedLoop(llvm::ArrayRef<text::Token> Tokens);

/// Whether code with this text could read a flag that another thread sets: it
/// has volatile or atomic accesses or assembly, or it uses libcu++ or NVSHMEM.
/// An atomic update whose result is dropped reads nothing.
bool mayShareFlags(llvm::ArrayRef<text::Token> Tokens);

} // namespace umguard::rewrite

#endif
