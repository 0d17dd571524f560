// Which of the user's code runs under a lock.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_LOCKS_H
#define UMGUARD_PASSES_REWRITE_SAFETY_LOCKS_H

#include "passes/rewrite/safety/Definitions.h"

namespace umguard::rewrite {

/// Whether some function in `Frames` has taken a lock and not yet released it.
bool holdsLock(const Snapshot &Now, const Stack &Frames);

/// Whether a function may return with a lock held, as the constructor of a
/// guard does. Then any code may run under that lock.
bool mayReturnLocked(const Function &In);

bool takesLock(const Function &In);

} // namespace umguard::rewrite

#endif
