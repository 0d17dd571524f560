// The jobs that a worker serves in one turn. They were all in the queue at
// once, so in a pool of several workers they run beside each other.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_JOBLOG_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_JOBLOG_H

#include "passes/analysis/events/Observer.h"
#include "passes/analysis/events/Tally.h"
#include "passes/analysis/threads/ThreadTable.h"

namespace umguard {

class JobLog {
public:
  JobLog(const CallStack &Stack, const Tally &Counts, Budget &Steps)
      : Stack(Stack), Counts(Counts), Steps(Steps) {}

  /// A job begins each time that the worker comes back to its first lock, which
  /// guards the queue.
  void noteLock();
  void noteUnlock(const State &S, std::uint64_t Lock);
  /// A job has woken a worker, perhaps for a job that must come after it.
  void noteSignalToWorker() { This.Unordered = Confidence::may(); }
  void noteAccess(const State &S, const ObjectAccess &Access);
  void noteLaunch(const State &S, WorkTag Tag, HandleId Stream);

  /// Announces the accesses of each job with the launches of the others.
  void announcePairs(const Observers &Audience) const;
  llvm::ArrayRef<ThreadAccess> accesses() const { return This.Accesses; }
  void endTurn() { This = {}; }

private:
  /// The number of a job takes the place of `SyncPoint::Phase`.
  struct Log {
    /// Where the worker takes a job.
    std::optional<ContextId> Fetch;
    /// While the worker is at the queue, the forks that had been made before.
    std::optional<std::uint64_t> ForksAtFetch;
    unsigned Job = 0;
    /// That the queue did hold these jobs together.
    Confidence Unordered;
    std::vector<ThreadAccess> Accesses;
    std::vector<ThreadLaunch> Launches;
  };

  const CallStack &Stack;
  const Tally &Counts;
  Budget &Steps;
  Log This;
};

} // namespace umguard

#endif
