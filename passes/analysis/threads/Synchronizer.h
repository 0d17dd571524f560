// What locks and signals do to the current thread.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_SYNCHRONIZER_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_SYNCHRONIZER_H

#include "passes/analysis/threads/Interleavings.h"

namespace umguard {

class Synchronizer {
public:
  Synchronizer(ThreadTable &Threads, JobLog &Jobs, Interleavings &Pairs,
               const CallStack &Stack, const WorkTable &Works,
               const Memory &Mem)
      : Threads(Threads), Jobs(Jobs), Pairs(Pairs), Stack(Stack), Works(Works),
        Mem(Mem) {}

  void lock(State &S, const Value &Mutex);
  void unlock(State &S, const Value &Mutex);
  /// A *signal* is anything that another thread can wait for: a notification, a
  /// semaphore, a future, a latch or an atomic flag. `Through` is that object,
  /// if it is known.
  void sendSignal(const State &S, const Value &Through = {}) {
    sendSignal(S, Through, {}, Post::Notifies);
  }
  /// An atomic instruction writes a flag.
  void sendFlag(const State &S, const Value &Flag, const Value &Stored,
                Post::Kind Does) {
    sendSignal(S, Flag, Stored, Does);
  }
  /// A plain store or load, which may be of a flag if a lock is held.
  void noteStore(const State &S, const Value &Pointer, const Value &Stored,
                 Post::Kind Does);
  void noteLoad(State &S, const Value &Pointer, const Value &Loaded,
                bool Atomic);
  /// The flag that was loaded from `Pointer` is tested for being one of
  /// `Passing`, or one of `Failing`.
  void noteTest(const Value &Pointer, const Range &Passing,
                const Range &Failing);
  /// `Loaded` may come from a flag. `Test` is what the loop asks of it.
  void noteCountTest(const State &S, const Value &Loaded, std::int64_t Size,
                     llvm::function_ref<Value(const Value &)> Test);
  /// The current thread has waited for another, or for a host function.
  void receiveSignal(State &S, llvm::ArrayRef<SignalWait::Source> From,
                     bool OnCondition = false);
  /// Marks a path on which a timed wait gives up.
  void giveUpWaiting(State &S);

  /// A flag that a loop reads while it waits for another thread.
  struct PolledFlag {
    Value Pointer;
    Value Loaded;
    /// The numbers that the loop's test treats like `Loaded`, and the others.
    Range Alike = {};
    Range Unlike = {};
    std::optional<bool> NeedsLastStep = {};
  };
  /// Where to collect those, or null outside such a loop.
  std::vector<PolledFlag> *&polledFlags() { return Polled; }
  /// The current thread is about to wait on a condition variable.
  void noteConditionWait(const State &S, const Value &Condition);

private:
  void doubtWorkOfOthers(State &S);
  void sendSignal(const State &S, const Value &Through, const Value &Stored,
                  Post::Kind Does);
  void post(const State &S, const Value &Channel, const Value &Stored,
            Post::Kind Does);
  Value channelOf(const State &S, const Value &Pointer) const;

  ThreadTable &Threads;
  JobLog &Jobs;
  Interleavings &Pairs;
  const CallStack &Stack;
  const WorkTable &Works;
  const Memory &Mem;
  std::vector<PolledFlag> *Polled = nullptr;
};

} // namespace umguard

#endif
