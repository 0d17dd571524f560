// The proof that an attach needs. A wrong attach corrupts data silently, so
// every use of the memory must be known.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_ATTACHSAFETY_H
#define UMGUARD_PASSES_REWRITE_SAFETY_ATTACHSAFETY_H

#include "passes/rewrite/program/Snapshot.h"
#include "passes/rewrite/source/Edits.h"

namespace umguard::rewrite {

/// Why some use of the memory may be missing from the trace, or "".
std::string whyUsesAreUnknown(const Snapshot &Now, const EventGraph &Events,
                              AllocationIndex Memory);

/// As `whyUsesAreUnknown`, but the trace must also tell the stream of each use.
std::string whyStreamsAreUnknown(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory);

/// The allocations whose innermost frame is that of `Site`, in any caller.
std::vector<AllocationIndex> allocatedByCall(const EventGraph &Events,
                                             SiteIndex Site);

/// Makes a `cudaMallocManaged` allocate for the host, if its text allows that
/// and is the user's own.
std::optional<Replacement> allocateForHost(const Snapshot &Now,
                                           const Stack &Frames);

/// A `Change::Verify`: on every path, all GPU work finds the memory that the
/// change attaches, or allocates for the host, open to its stream.
std::string verifyAttaches(const Snapshot &After, ChangeId Self,
                           const std::optional<Location> &ForHost);

} // namespace umguard::rewrite

#endif
