// The base of the rules that a missing wait breaks.

#ifndef UMGUARD_PASSES_RULES_SUPPORT_PENDINGWORKCHECKER_H
#define UMGUARD_PASSES_RULES_SUPPORT_PENDINGWORKCHECKER_H

#include "passes/rules/support/Checker.h"

namespace umguard {

/// Writes the notes that explain such a finding: the launch, the call since
/// then that looks like a wait but does not help, and the wait that comes too
/// late.
class PendingWorkChecker : public Checker {
public:
  using Checker::Checker;

  void onSubmission(ObservedPath Path, const Submission &Work) override;
  void onWait(ObservedPath Path, const Wait &Done) override;
  void onNoWait(ObservedPath Path, const std::string &Reason) override;

protected:
  /// The work that an access conflicts with.
  struct Culprit {
    WorkTag Tag = 0;
    std::optional<HandleId> Stream;
    /// The state at the access. Null if the work is another thread's.
    const State *Path = nullptr;
  };

  /// The quoted name of the kernel or routine.
  std::string workName(WorkTag Tag) const {
    return quoted(Works[Tag].What.Name);
  }
  /// That `W` is pending on the path to the current instruction.
  Confidence confidenceIn(const Work &W) const {
    return W.IsPending & Confidence::knownIf(!llvm::is_contained(
                             Stack.enclosing().DoubtedWork, W.Tag));
  }
  void addLaunchNotes(const ObjectAccess &Access, const Culprit &Work,
                      std::vector<Note> &Notes) const;
  /// Reports, in one group with the others that a wait for `Work` would
  /// prevent.
  void reportConflict(Claim New, const ObjectAccess &Access,
                      const Culprit &Work);
  /// Records that a wait for the work `Tag` would cure the access, for
  /// `rewrite` and for the leads of the finding.
  void traceConflict(const ObjectAccess &Access, WorkTag Tag,
                     bool AcrossThreads);
  /// The gap for two threads whose order is not known.
  void reportUnknownOrder(const ConcurrentAccess &Pair);

private:
  void noteSurvivors(ObservedPath Path, const Wait *Done,
                     llvm::function_ref<std::string(const Work &)> Explain);
  std::string explainSurvivor(const Wait &Done, const Work &Left) const;
  void noteLateWait(WorkTag Completed, const WaitCall &Call);

  /// The findings that a wait for some work would have prevented, each with the
  /// place among its notes for that wait.
  std::multimap<WorkTag, std::pair<Finding *, std::ptrdiff_t>> AwaitingWait;
};

} // namespace umguard

#endif
