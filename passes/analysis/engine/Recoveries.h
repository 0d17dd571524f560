// Decides whether the failure of a CUDA call is worth following.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_RECOVERIES_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_RECOVERIES_H

#include "passes/analysis/engine/FunctionBody.h"
#include "passes/analysis/events/CallStack.h"
#include "passes/summary/PendingWork.h"

namespace umguard {

/// The path follows a failure that the program does not recover from, only to
/// check how it cleans up. It ends when that function does.
struct GivingUp : PathFact {
  static constexpr bool KeepsPathsApart = true;
  const llvm::Function *Until = nullptr;

  void join(const GivingUp &Other) {
    if (Until != Other.Until)
      Until = nullptr;
  }
  bool operator==(const GivingUp &) const = default;
};

/// Most programs exit, or pass the error up, when a call fails. Following that
/// would cost time and show nothing. Some first free or read managed memory.
/// Others *recover*: they do what they would not have done otherwise, and go
/// on, as in
///   if (cudaMallocHost(&p, n) != cudaSuccess)
///     cudaMallocManaged(&p, n);
class Recoveries {
public:
  Recoveries(const Functions &Graph, const PendingWork &Pending,
             FunctionBodies &Bodies, const CallStack &Stack)
      : Graph(Graph), Pending(Pending), Bodies(Bodies), Stack(Stack) {}

  /// What the program does about one error.
  struct Handling {
    std::int64_t Error = 0;
    bool Recovers = false;
    /// The outermost function that cleans up managed memory, if any does.
    const llvm::Function *CleansUpIn = nullptr;
  };

  /// The errors of the current call that are worth following, one for each way
  /// in which the program goes on. They are among `Usual` and those that it
  /// tests for. `Output` is the argument that receives a 0, if any. With
  /// `Busy`, work is pending, so it also matters if the error leads past a
  /// wait.
  llvm::SmallVector<Handling, 1>
  handlings(std::int64_t Usual, const llvm::Value *Output, bool Busy);

private:
  class Walk;

  bool canSeeStatus() const;

  const Functions &Graph;
  const PendingWork &Pending;
  FunctionBodies &Bodies;
  const CallStack &Stack;
  /// By the calls that lead to the one that fails.
  llvm::DenseMap<std::pair<ContextId, unsigned>, llvm::SmallVector<Handling, 1>>
      Answers;
};

} // namespace umguard

#endif
