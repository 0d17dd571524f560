// Passes over calls that have a body, to stay within the budget.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_SKIPPEDCALLS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_SKIPPEDCALLS_H

#include "passes/analysis/engine/Calls.h"

namespace umguard {

/// Passes over a call that has proved costly, if the first tier shows that it
/// can change no verdict, or if it has used up its share of the budget. Absent
/// if it must be interpreted.
std::optional<Outcomes> trySkipping(Engine &E, const State &S,
                                    const Invocation &Call, CallRecord &Record);

/// Passes over an indirect call if each of its possible targets is irrelevant.
std::optional<Outcomes>
trySkippingAll(Engine &E, const State &S, const Invocation &Call,
               llvm::ArrayRef<const llvm::Function *> Targets);

/// Passes over a call that has met the cap `Why`, and reports what that may
/// hide.
Outcomes abandonCall(Engine &E, const State &S, const Invocation &Call,
                     Limit Why);

/// Passes over a call that cannot reach CUDA, if no rule could tell.
std::optional<Outcomes> skipIfIrrelevant(Engine &E, const State &S,
                                         const Invocation &Call);

/// The arguments of a call, and the addresses of the globals that it can use.
llvm::SmallVector<Value> rootsOf(Engine &E, const State &S,
                                 const Invocation &Call);

} // namespace umguard

#endif
