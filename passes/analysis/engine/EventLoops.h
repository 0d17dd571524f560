// Runs callbacks at the calls of a library that may make them.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_EVENTLOOPS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_EVENTLOOPS_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

/// `Pump`, such as `glfwPollEvents`, returns at once or runs any one of the
/// callbacks that `MayRun` accepts. They meet the work that is pending here,
/// and the program goes on with what they have done.
Outcomes
dispatchEvents(Engine &E, State S, const llvm::Function &Pump,
               llvm::function_ref<bool(const Registration &)> MayRun = nullptr);

/// Goes on from a launch by `Launcher`, with the callbacks that a profiler
/// makes then.
Outcomes dispatchAfterLaunch(Engine &E, Outcomes Launched,
                             const llvm::Function &Launcher);

} // namespace umguard

#endif
