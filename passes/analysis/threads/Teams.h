// Follows GPU work across the barriers of an OpenMP team.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_TEAMS_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_TEAMS_H

#include "passes/analysis/events/Observer.h"
#include "passes/analysis/threads/ThreadTable.h"

namespace umguard {

/// The threads of a team run one after another, so when one passes a barrier it
/// is not yet known what the others have launched or waited for. Work is set
/// aside there, and judged once they have all run: an access that follows the
/// barrier needs a wait for that work, either earlier in its own thread, or in
/// any thread with another barrier in between.
class Teams {
public:
  Teams(ThreadTable &Threads, const CallStack &Stack, const Observers &Audience)
      : Threads(Threads), Stack(Stack), Audience(Audience) {}

  void barrier(State &S);
  /// Does nothing outside a team.
  void noteWait(const State &S, TeamWait Made);
  /// All of `Members` have run, and `S` holds the work that they left.
  void finish(State &S, llvm::ArrayRef<ThreadId> Members);

private:
  std::optional<Confidence>
  survives(const WorkAtBarrier &Left, const PathCondition &Path,
           llvm::ArrayRef<ThreadId> Members,
           llvm::function_ref<bool(ThreadId, std::size_t)> ComesInTime) const;
  void checkAccesses(const State &S, const WorkAtBarrier &Left,
                     llvm::ArrayRef<ThreadId> Members) const;

  ThreadTable &Threads;
  const CallStack &Stack;
  const Observers &Audience;
  /// The number of each barrier, by its team and place, in the order in which
  /// they were first met.
  llvm::DenseMap<std::uint64_t, unsigned> Barriers;
};

} // namespace umguard

#endif
