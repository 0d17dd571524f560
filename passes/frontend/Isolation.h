// Keeps the process alive whatever a file does to Clang.

#ifndef UMGUARD_PASSES_FRONTEND_ISOLATION_H
#define UMGUARD_PASSES_FRONTEND_ISOLATION_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstddef>

namespace umguard::frontend {

inline constexpr std::size_t ParserStackBytes = std::size_t{512} << 20;

/// Runs `Work` on a thread with a deep stack and waits for it. False if it
/// crashed or ran out of stack, in which case what it had allocated is leaked.
bool runIsolated(llvm::function_ref<void()> Work,
                 std::size_t StackBytes = ParserStackBytes);

} // namespace umguard::frontend

#endif
