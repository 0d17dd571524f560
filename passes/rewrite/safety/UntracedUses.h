// Uses of an allocation that the analysis cannot have met: in callbacks, in
// functions with no body, and in the code of other builds.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_UNTRACEDUSES_H
#define UMGUARD_PASSES_REWRITE_SAFETY_UNTRACEDUSES_H

#include "passes/rewrite/program/Snapshot.h"

namespace umguard::rewrite {

/// Why GPU work that is not in the trace may use the memory, or nothing. The
/// memory must come from a call.
std::string whyUsesMayBeUntraced(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory);

} // namespace umguard::rewrite

#endif
