// What locks, barriers, signals and joins do to the current thread.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_SYNCHRONIZER_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_SYNCHRONIZER_H

#include "passes/analysis/threads/Interleavings.h"

namespace umguard {

class Synchronizer {
public:
  Synchronizer(ThreadTable &Threads, JobLog &Jobs, Interleavings &Pairs,
               const CallStack &Stack, const WorkTable &Works)
      : Threads(Threads), Jobs(Jobs), Pairs(Pairs), Stack(Stack), Works(Works) {
  }

  void lock(State &S, const Value &Mutex);
  void unlock(State &S, const Value &Mutex);
  /// An OpenMP barrier.
  void barrier(State &S);
  /// A *signal* is anything that another thread can wait for: a notification, a
  /// semaphore, a future, a latch or an atomic flag. `Through` is that object,
  /// if it is known.
  void sendSignal(const State &S, const Value &Through = {});
  /// The current thread has waited for another, or for a host function.
  void receiveSignal(State &S);
  /// The current thread is about to wait on a condition variable.
  void noteConditionWait(const State &S, const Value &Condition);
  /// A handle that is not known joins every thread.
  void join(State &S, const Value &Handle);
  /// Every thread that was joined so far, on any path, in order.
  llvm::ArrayRef<ThreadId> joined() const { return Joined; }

private:
  void doubtWorkOfOthers(State &S);

  ThreadTable &Threads;
  JobLog &Jobs;
  Interleavings &Pairs;
  const CallStack &Stack;
  const WorkTable &Works;
  std::vector<ThreadId> Joined;
};

} // namespace umguard

#endif
