// For each function: may it return with work pending, does it surely wait, and
// may it touch managed memory before it does.

#ifndef UMGUARD_PASSES_SUMMARY_PENDINGWORK_H
#define UMGUARD_PASSES_SUMMARY_PENDINGWORK_H

#include "passes/summary/Functions.h"
#include "passes/summary/PendingState.h"

namespace umguard {

/// An access to memory that may be managed, or a call that may lead to one, and
/// what may be pending there.
struct Exposure {
  const llvm::Instruction *At = nullptr;
  /// Null for an access.
  const llvm::Function *Callee = nullptr;
  /// The queues in which work from before the function may be pending.
  Queues Inherited = Queues::None;
  /// The queues with work of its own, and one launch of that.
  Queues Own = Queues::None;
  const llvm::CallBase *Launch = nullptr;
};

struct PendingSummary {
  /// When it returns, and when an exception leaves it.
  PendingState Return, Unwind;
  /// The queues whose work, if pending at the call, may meet an access.
  Queues Exposed = Queues::None;
  /// It, or a callee, may touch managed memory while its own work is pending.
  bool HoldsCandidates = false;
  std::vector<Exposure> Exposures;
};

/// What the summaries depend on, beside the program.
struct PendingOptions {
  /// Trust only the waits that CUDA guarantees.
  bool Strict = false;
  /// The GPU reaches all memory, and not only managed memory.
  bool SharesAllMemory = false;
};

/// Computes the summaries from the callees up. A function is visited again only
/// if the summary of a callee has grown, which happens a bounded number of
/// times.
class PendingWork {
public:
  PendingWork(const llvm::Module &Code, const Functions &Graph,
              PendingOptions Options);

  /// A function without a body has an empty one.
  const PendingSummary &operator[](const llvm::Function &F) const {
    return Summaries.find(&F)->second;
  }

private:
  llvm::DenseMap<const llvm::Function *, PendingSummary> Summaries;
};

} // namespace umguard

#endif
