// Keeps account of the candidates in code that the interpreter leaves out.

#ifndef UMGUARD_PASSES_CHECK_LEDGER_H
#define UMGUARD_PASSES_CHECK_LEDGER_H

#include "passes/analysis/engine/Engine.h"
#include "passes/summary/Candidates.h"

#include "llvm/ADT/SetVector.h"

namespace umguard {

/// The interpreter decides each candidate that it reaches. One in code that it
/// passes over stays open here, so that it cannot turn into "No findings".
class Ledger final : public Observer {
public:
  explicit Ledger(Engine &E) : E(E) {}

  void onSkippedCode(ObservedPath Path, const llvm::Function &F,
                     bool Busy) override;
  void onExit(ObservedPath, ExitKind) override;
  /// Notes the functions in which every path was lost, for no reason that the
  /// program gives. What follows their calls has not been checked.
  void noteDeadEnds();
  /// Notes the candidates of threads that were never reached. What a thread
  /// waits for may be set only after the place that starts it.
  void noteIdleThreads();
  /// Notes that the run ended early, somewhere within `Root` or, if that is
  /// null, anywhere in the program.
  void noteUnfinished(const llvm::Function *Root);

  /// Functions that hold candidates, and were left out on some path.
  llvm::ArrayRef<const llvm::Function *> openHolders() const {
    return Holders.getArrayRef();
  }
  /// The accesses that were left out while work was pending.
  const std::vector<Gap> &gaps() const { return Gaps; }

private:
  Engine &E;
  llvm::SetVector<const llvm::Function *> Holders;
  llvm::DenseSet<std::pair<const llvm::Function *, unsigned>> Seen;
  /// The functions within which the program has ended.
  llvm::DenseSet<const llvm::Function *> Exited;
  std::vector<Gap> Gaps;
};

/// The gap for a candidate that nothing has decided, with its witness as notes.
Gap undecidedCandidate(const Candidate &Open);

} // namespace umguard

#endif
