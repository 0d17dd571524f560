// Rules out GPU work that uses an allocation without the trace showing it. The
// trace lacks the code of other builds, the branches that this build never
// takes, and the targets of pointers that the analysis lost.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_UNTRACEDUSES_H
#define UMGUARD_PASSES_REWRITE_SAFETY_UNTRACEDUSES_H

#include "passes/rewrite/program/Snapshot.h"

namespace umguard::rewrite {

/// Why GPU work may use the memory unbeknown to the trace, or "". The memory
/// must come from a call, and not be a `__managed__` variable.
std::string whyUsesMayBeUntraced(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory);

} // namespace umguard::rewrite

#endif
