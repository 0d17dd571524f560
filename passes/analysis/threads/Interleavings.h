// Pairs each access with the GPU work that other threads may have pending then.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_INTERLEAVINGS_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_INTERLEAVINGS_H

#include "passes/analysis/threads/JobLog.h"

#include <map>

namespace umguard {

/// Threads are run one after another, so an access and a launch are each kept
/// for the other to be checked against. A pair is announced unless one of these
/// orders it:
///  - a lock that is held at the access, and from the launch until the work is
///    complete;
///  - a barrier between the two, which leaves the pair to `Teams`;
///  - a signal that is sent after the work is complete, and awaited before the
///    access, or one that is sent after the access and awaited before the
///    launch.
class Interleavings {
public:
  Interleavings(ThreadTable &Threads, JobLog &Jobs, const CallStack &Stack,
                const Observers &Audience)
      : Threads(Threads), Jobs(Jobs), Stack(Stack), Audience(Audience) {}

  void noteAccess(const State &S, const ObjectAccess &Access);
  void noteLaunch(const State &S, WorkTag Tag, Stream On);
  /// The host function may run beside the work `Tag`.
  void pairWithHostFunction(WorkTag Function, WorkTag Tag, Stream On,
                            Confidence Unordered = {});
  /// A worker that waits on `Condition` has had its turn. It could have begun
  /// at the notification, so its jobs run beside what the main thread launched
  /// then.
  void pairJobsWithProducer(const Value &Condition);
  void endTurns();
  /// Decides the pairs that a signal may order, once all signals are known.
  void finish();

private:
  /// An access and a launch, of which one or both come after a wait.
  struct SignalledPair {
    ThreadAccess Made;
    ThreadId Accessor = 0;
    ThreadId Launcher = 0;
    std::size_t Launch = 0;
    /// The waits of each that may be for the other.
    unsigned WaitsBeforeAccess = 0;
    bool WaitedToLaunch = false;
  };

  void remember(std::vector<ThreadAccess> &Into, const ThreadAccess &New) const;
  void pair(const State &S, const ThreadAccess &Made, ThreadId By,
            ThreadId LauncherId, std::size_t Launch);
  bool mayLeaveSignalToLast(llvm::ArrayRef<SignalWait> Waits,
                            llvm::ArrayRef<Post> Later) const;
  std::optional<Proof> proofFor(ThreadId Waiter, std::size_t Heard,
                                ThreadId Sender, std::size_t From) const;
  std::optional<Confidence> isUnordered(const SignalledPair &Pair) const;
  void pairWithHostFunctions(const State &S, WorkTag Tag, Stream On);
  void announce(const ObjectAccess &Access, WorkTag Tag, HandleId Stream,
                Confidence Unordered = {}) const;

  ThreadTable &Threads;
  JobLog &Jobs;
  const CallStack &Stack;
  const Observers &Audience;
  std::map<WorkTag, std::vector<ThreadAccess>> ByHostFunction;
  std::vector<SignalledPair> Signalled;
  llvm::DenseMap<std::uint64_t, std::size_t> SignalledIndex;
};

} // namespace umguard

#endif
