// The `attach` pass, for buffers that each have a stream of their own.

#ifndef UMGUARD_PASSES_REWRITE_LANEATTACH_H
#define UMGUARD_PASSES_REWRITE_LANEATTACH_H

#include "passes/rewrite/Plan.h"
#include "passes/rewrite/Violation.h"

namespace umguard::rewrite {

/// Attaches each buffer from the allocation's site to the stream of its lane,
/// and waits for that stream before each of the violations on them.
bool offerLaneAttach(Plan &Out, const Flow &Events,
                     llvm::ArrayRef<Violation> Violations,
                     AllocationIndex Memory);

} // namespace umguard::rewrite

#endif
