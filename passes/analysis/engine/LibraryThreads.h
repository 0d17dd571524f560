// Checks the callbacks that a library may run on threads of its own.
//
// Which of them really share a thread is up to the library, so a conflict with
// such a thread is a gap and never a finding.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_LIBRARYTHREADS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_LIBRARYTHREADS_H

#include "passes/analysis/engine/OpenCalls.h"

namespace umguard {

/// From here on, each callback of `Library` that may run on any thread has one.
/// With `Reentrant` it has two, and so may run beside itself.
void startLibraryThreads(Engine &E, State &S, llvm::StringRef Library,
                         bool Reentrant);
/// Gives threads to the callbacks that were registered since.
void addLibraryThreads(Engine &E, State &S);
void stopLibraryThreads(Engine &E, State &S);

/// `Call` on the current thread, and not at the same time on its own.
Outcomes runOnOneThread(Engine &E, State S, const OpenCall &Call);

} // namespace umguard

#endif
