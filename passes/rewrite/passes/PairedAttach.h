// The `attach` pass, for buffers that each have a stream of their own.

#ifndef UMGUARD_PASSES_REWRITE_PASSES_PAIREDATTACH_H
#define UMGUARD_PASSES_REWRITE_PASSES_PAIREDATTACH_H

#include "passes/rewrite/passes/Plan.h"
#include "passes/rewrite/program/Violation.h"

namespace umguard::rewrite {

/// Attaches each buffer from the allocation's site to its own stream,
/// and waits for that stream before each of the violations on them.
bool offerPairedAttach(Plan &Out, const EventGraph &Events,
                       llvm::ArrayRef<Violation> Violations,
                       AllocationIndex Memory);

} // namespace umguard::rewrite

#endif
