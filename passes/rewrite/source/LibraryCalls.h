// What a call of a library function does, for code that has only its name.
// The answers come from the built-in descriptions in passes/libraries.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_LIBRARYCALLS_H
#define UMGUARD_PASSES_REWRITE_SOURCE_LIBRARYCALLS_H

#include "passes/libraries/Description.h"

#include "llvm/ADT/StringRef.h"

namespace umguard::rewrite {

/// The description of the function with this qualified name. One that is not
/// described gets an empty description, which has no effects.
const libraries::Description &describeFunction(llvm::StringRef Name);

/// Whether the call prefetches, advises or discards. These are the calls that
/// fail on a device without concurrent access.
bool givesHint(const libraries::Description &Callee);

/// Whether the call queues a kernel, a copy or a memset, or adds one to a
/// graph.
bool queuesGpuWork(const libraries::Description &Callee);

/// What a call of a system function does to the calling thread. Besides the
/// described functions, it knows the locks and waits of the C++ library, which
/// the analysis interprets from their source. `Class` may be empty.
libraries::ThreadEffect threadEffectOf(llvm::StringRef Class,
                                       llvm::StringRef Name);

/// Whether objects of this standard class hold a mutex while they live.
bool isScopedLock(llvm::StringRef Class);

} // namespace umguard::rewrite

#endif
