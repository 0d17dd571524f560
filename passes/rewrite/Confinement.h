// The proof that an attach needs. A wrong attach corrupts data silently, so
// every use of the memory must be in view.

#ifndef UMGUARD_PASSES_REWRITE_CONFINEMENT_H
#define UMGUARD_PASSES_REWRITE_CONFINEMENT_H

#include "passes/rewrite/Change.h"
#include "passes/rewrite/Snapshot.h"

namespace umguard::rewrite {

/// Whether the program carves several buffers out of the allocation.
bool isPool(const Snapshot &Now, const Flow &Events, AllocationIndex Memory);

/// Why some use of the memory may be missing from the trace, or nothing.
std::string whyOutOfView(const Snapshot &Now, const Flow &Events,
                         AllocationIndex Memory);

/// The same, or why the trace cannot tell the stream of each use.
std::string whyUnconfined(const Snapshot &Now, const Flow &Events,
                          AllocationIndex Memory);

/// The launches, copies and memsets that use the memory.
std::vector<EventIndex> gpuUses(const Flow &Events, AllocationIndex Memory);

bool hasAttach(const Flow &Events, AllocationIndex Memory);

/// The allocations whose innermost frame is that of `Site`, in any caller.
std::vector<AllocationIndex> allocatedByCall(const Flow &Events,
                                             SiteIndex Site);

/// Makes a `cudaMallocManaged` allocate for the host, if its text allows that.
std::optional<Replacement> allocateForHost(const Snapshot &Now,
                                           const Position &Allocation);

/// A `Change::Verify`: on every path, all GPU work finds the memory that the
/// change attaches, or allocates for the host, open to its stream.
std::string verifyAttaches(const Snapshot &After, ChangeId Self,
                           const std::optional<Location> &ForHost);

} // namespace umguard::rewrite

#endif
