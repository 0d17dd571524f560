// The jobs that a worker serves in one turn. They were all in the queue at
// once, so in a pool of several workers they run beside each other.

#ifndef UMGUARD_PASSES_ANALYSIS_POOLS_H
#define UMGUARD_PASSES_ANALYSIS_POOLS_H

#include "passes/analysis/HostAccess.h"

namespace umguard {

class JobLog {
public:
  /// A job begins each time that the worker comes back to its first lock.
  void noteLock(Machine &M);
  void noteUnlock(Machine &M, const State &S, std::uint64_t Lock);
  /// A job has woken a worker, perhaps for a job that must come after it.
  void noteFeeding() { Sure = false; }
  void noteAccess(const Touch &T);
  void noteLaunch(const State &S, WorkTag Tag, HandleId Stream);

  /// Checks the accesses of each job against the launches of the others.
  void check(Machine &M) const;

private:
  struct Launch {
    WorkTag Tag = 0;
    HandleId Stream = 0;
    /// Those that are held from the launch until the work is complete.
    LockSet Locks;
    unsigned Job = 0;

    bool operator==(const Launch &) const = default;
  };

  /// Later jobs show nothing new.
  static constexpr unsigned MaxJobs = 3;

  std::optional<ContextId> Fetch;
  /// While the worker is at the queue, the forks that had been made before.
  std::optional<std::uint64_t> ForksAtFetch;
  unsigned Job = 0;
  /// The queue did hold these jobs.
  bool Sure = true;
  /// `Phase` is the job.
  std::vector<Touch> Touches;
  std::vector<Launch> Launches;
};

} // namespace umguard

#endif
