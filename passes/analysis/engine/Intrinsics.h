// LLVM's intrinsic functions.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_INTRINSICS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_INTRINSICS_H

#include "passes/analysis/engine/Calls.h"

namespace umguard {

Outcomes callIntrinsic(Engine &E, State S, const Invocation &Call);

} // namespace umguard

#endif
