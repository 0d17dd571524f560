// Keeps the process alive whatever a file does to Clang, and keeps a record.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_ISOLATION_H
#define UMGUARD_PASSES_FRONTEND_PARSE_ISOLATION_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <cstddef>

namespace umguard::frontend {

inline constexpr std::size_t ParserStackBytes = std::size_t{512} << 20;

/// Runs `Work` on a thread with a deep stack and waits for it. Fails if it
/// crashed, in which case what it had allocated is leaked. `Task` completes the
/// message "umguard crashed while ...".
llvm::Error runIsolated(const llvm::Twine &Task,
                        llvm::function_ref<void()> Work,
                        std::size_t StackBytes = ParserStackBytes);

/// Fails with each crash that the process has survived since the last call.
/// Callers treat a crash like any file that does not compile, and may go on
/// without it, so a command must ask this before it edits files or exits.
llvm::Error takeCrashes();

} // namespace umguard::frontend

#endif
