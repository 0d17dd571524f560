// Repairs a pool of tasks, each of which some thread runs on the CPU or on the
// GPU. Which stream a task gets is not known until its launch.

#ifndef UMGUARD_PASSES_REWRITE_PASSES_TASKATTACH_H
#define UMGUARD_PASSES_REWRITE_PASSES_TASKATTACH_H

#include "passes/rewrite/passes/Plan.h"
#include "passes/rewrite/program/Violation.h"

namespace umguard::rewrite {

/// Allocates the tasks for the host, and hands each to the GPU on the stream of
/// its launch. That attach is global, so it is right even if two tasks share a
/// buffer. Returns whether a change was proposed.
bool offerTaskAttach(Plan &Out, const EventGraph &Events,
                     llvm::ArrayRef<Violation> Violations,
                     AllocationIndex Memory);

} // namespace umguard::rewrite

#endif
