// Decides whether the failure of a CUDA call is worth following.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_RECOVERIES_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_RECOVERIES_H

#include "passes/analysis/engine/FunctionBody.h"
#include "passes/analysis/events/CallStack.h"
#include "passes/summary/Functions.h"

namespace umguard {

/// Most programs exit, or pass the error up, when a call fails. Following that
/// would cost time and show nothing. Some *recover*: they do what they would
/// not have done otherwise, and go on, as in
///   if (cudaMallocHost(&p, n) != cudaSuccess)
///     cudaMallocManaged(&p, n);
class Recoveries {
public:
  Recoveries(const Functions &Graph, FunctionBodies &Bodies,
             const CallStack &Stack)
      : Graph(Graph), Bodies(Bodies), Stack(Stack) {}

  /// Whether the program may recover if the current call returns `Error`.
  /// `Output` is the argument that then receives a null pointer, if any.
  bool mayRecover(std::int64_t Error, const llvm::Value *Output);

private:
  class Walk;

  const Functions &Graph;
  FunctionBodies &Bodies;
  const CallStack &Stack;
  /// By the calls that lead to the one that fails.
  llvm::DenseMap<ContextId, bool> Answers;
};

} // namespace umguard

#endif
