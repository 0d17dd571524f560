// Rules out GPU work that uses an allocation without the trace showing it. The
// trace lacks the branches that this build never takes, the targets of pointers
// that the interpreter lost, and the code of other builds.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_UNTRACEDUSES_H
#define UMGUARD_PASSES_REWRITE_SAFETY_UNTRACEDUSES_H

#include "passes/rewrite/program/Snapshot.h"

namespace umguard::rewrite {

/// Whether both are the same call, as far out as each knows its callers.
bool isAtPath(const trace::Site &Site, const CallPath &Path);

// For the rest, the memory must come from a call, and not be a `__managed__`
// variable.

/// Where the memory may go, and where that of the same call may go under
/// callers that the trace lacks, since an edit of the call affects those too.
/// Empty if the first tier does not know the call.
std::vector<const Reach *> reachesOf(const Snapshot &Now,
                                     const EventGraph &Events,
                                     AllocationIndex Memory);

/// Why GPU work may use the memory unbeknown to the trace, or "".
std::string whyUsesMayBeUntraced(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory);

/// Why code outside the analysis may get hold of the memory, or "".
std::string whyOutsidersMayGet(const Snapshot &Now, const EventGraph &Events,
                               AllocationIndex Memory, const Reach &Pointer);

} // namespace umguard::rewrite

#endif
