// Runs code that does not run on the current thread, at the place that starts
// it.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_RUNTHREADS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_RUNTHREADS_H

#include "passes/analysis/events/GpuWork.h"
#include "passes/analysis/events/Streams.h"

namespace umguard {

class Engine;

/// Runs a new thread to its end. Returns the states in which its parent goes
/// on.
Outcomes runThread(Engine &E, State S, ThreadId Thread, const Value &Function,
                   llvm::ArrayRef<Value> Arguments);

/// The main thread blocks, so each worker takes a turn: it does what it has
/// been given, until it waits again. Returns the states that they leave.
Outcomes runWorkers(Engine &E, State S);

/// Queues a host function on a stream. Unless it is captured, it runs now, with
/// the work ahead of it complete and the work behind it not begun.
Outcomes runHostFunction(Engine &E, State S, const GpuWork &What,
                         const StreamSet &On);

} // namespace umguard

#endif
