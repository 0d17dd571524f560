// How the interpreter runs a function that has a description.

#ifndef UMGUARD_PASSES_API_DESCRIBEDCALLS_H
#define UMGUARD_PASSES_API_DESCRIBEDCALLS_H

#include "passes/analysis/engine/Calls.h"

namespace umguard {

/// Does what the description of the callee says.
Outcomes callDescribed(Engine &E, State S, const Invocation &Made);

} // namespace umguard

#endif
