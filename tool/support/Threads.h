// Threads with stacks that are large enough for the analysis.

#ifndef UMGUARD_TOOL_SUPPORT_THREADS_H
#define UMGUARD_TOOL_SUPPORT_THREADS_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstddef>

namespace umguard::tool {

/// Calls `Body` for each index below `Count`, on up to `Jobs` new threads, and
/// waits for them. 0 means one thread on each core.
void parallelFor(std::size_t Count, unsigned Jobs,
                 llvm::function_ref<void(std::size_t)> Body);

} // namespace umguard::tool

#endif
