// Reports a library that has no description, once it is given something of
// CUDA's.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_UNKNOWNLIBRARIES_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_UNKNOWNLIBRARIES_H

#include "passes/analysis/engine/Calls.h"

namespace umguard {

/// The callee comes from a system header. If its arguments lead to managed
/// memory, a stream, or code that uses CUDA, its library gets a gap: one,
/// however many such calls there are.
void noteLibraryCall(Engine &E, const State &S, const Invocation &Call);

} // namespace umguard

#endif
