// The accesses that the first tier cannot clear.

#ifndef UMGUARD_PASSES_SUMMARY_CANDIDATES_H
#define UMGUARD_PASSES_SUMMARY_CANDIDATES_H

#include "passes/summary/PendingWork.h"

namespace umguard {

/// An access in the user's code that GPU work may be pending for, with a
/// witness.
struct Candidate {
  /// A load or a store, or a call into a library that makes one.
  const llvm::Instruction *Access = nullptr;
  /// Null if the work was pending before the function that was asked about.
  const llvm::CallBase *Launch = nullptr;
  /// The user's calls from that function to the access, outermost first.
  llvm::SmallVector<const llvm::Instruction *, 4> Calls = {};
};

/// Whether `F` is a *holder*: the lowest function that contains both a launch
/// and an access that may follow it, directly or through callees.
bool isHolder(const PendingWork &Pending, const llvm::Function &F);
/// The holders among `F` and its callees.
std::vector<const llvm::Function *> holdersWithin(const Functions &Graph,
                                                  const PendingWork &Pending,
                                                  const llvm::Function &F);
std::vector<Candidate> candidatesHeldBy(const PendingWork &Pending,
                                        const llvm::Function &Holder);
/// Those that `F` has because work is pending in `Busy` at `Call`, which is the
/// user's innermost call that leads to it.
std::vector<Candidate> candidatesOnEntry(const PendingWork &Pending,
                                         const llvm::Function &F, Queues Busy,
                                         const llvm::Instruction &Call);

/// The instructions that the user wrote in `F` and that touch memory which may
/// be managed, whether or not they are candidates.
std::vector<const llvm::Instruction *> accessesIn(const PendingWork &Pending,
                                                  const llvm::Function &F);

} // namespace umguard

#endif
