// Recognises an allocation that is a pool for smaller buffers. A hint or an
// attach for one of those must not take the whole allocation.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_POOLS_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_POOLS_H

#include "passes/rewrite/program/Snapshot.h"

namespace umguard::rewrite {

/// Whether the program carves several buffers out of the allocation.
bool isPool(const Snapshot &Now, const EventGraph &Events,
            AllocationIndex Memory);

} // namespace umguard::rewrite

#endif
