// Host threads and host functions.
//
// A thread runs to its end at the place that starts it. What it launched and
// touched is kept, and checked against the rest of the program until it is
// joined, unless a lock, a barrier or a signal orders the two.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_H

#include "passes/analysis/Pools.h"

#include <map>

namespace umguard {

struct ThreadLaunch {
  WorkTag Tag = 0;
  HandleId Stream = 0;
  /// Those that are held from the launch until the work is complete.
  LockSet Locks;
  unsigned Phase = 0;
  /// The waits for a signal that its thread had made.
  unsigned Waits = 0;
  /// It was pending at its thread's last signal, or came after that.
  bool OutlivesSignals = true;
  /// It came between two signals from one place, as in a producer's loop.
  bool Recurs = false;
  /// The signals that its thread had sent.
  std::size_t Signals = 0;
};

/// An access after a wait, and a launch by a thread that the wait may be for.
struct SignalledPair {
  Touch Access;
  /// The access follows several waits, so it may be in a consumer's loop.
  bool Repeated = false;
  ThreadId Launcher = 0;
  std::size_t Launch = 0;
};

struct ThreadInfo {
  /// The parallel region, and the number within it, of an OpenMP thread.
  ContextId Team = 0;
  unsigned Member = 0;
  /// The barriers passed.
  unsigned Phase = 0;
  /// For each barrier, whether it got there with no GPU work pending.
  std::vector<bool> IdleAtBarrier;
  unsigned Waits = 0;
  /// The waits that the main thread had made when this one started.
  unsigned MainWaits = 0;
  /// Where it has sent signals, in order.
  std::vector<ContextId> Signals;
  LockSet ParentLocks;
  std::vector<Touch> Touches;
  std::vector<ThreadLaunch> Launches;
  /// Where `pthread_exit` left it, or where it waits for more to do.
  Outcomes Exited;
  Value Function;
  llvm::SmallVector<Value, 1> Arguments;
  /// Where it waits on a condition variable, and its state when it first did.
  llvm::SmallVector<ContextId, 1> WaitSites;
  std::optional<State> FirstWait;
  Value Condition;

  /// It waits in one place, as one that serves a queue does.
  bool isWorker() const { return WaitSites.size() == 1; }
};

struct ThreadTable {
  std::deque<ThreadInfo> Infos{1};
  llvm::DenseMap<ContextId, ThreadId> Started;
  /// By the object that stands for the thread's handle.
  llvm::DenseMap<ObjectId, ThreadId> Handles;
  ThreadId Current = 0;
  /// A worker runs again while the main thread waits. `Starting` lasts until it
  /// takes a lock: what comes before has happened already.
  enum class Turn : std::uint8_t { None, Starting, Serving };
  Turn Worker = Turn::None;
  JobLog Jobs;
  /// The host function that is running.
  std::optional<WorkTag> HostFunction;
  std::map<WorkTag, std::vector<Touch>> HostFunctionTouches;
  /// Every join so far, on any path.
  std::vector<ThreadId> Joined;
  std::vector<SignalledPair> Signalled;

  ThreadInfo &current() { return Infos[Current]; }
};

/// Names the thread that the current instruction starts.
ThreadId newThread(Machine &M);
Value threadHandle(Machine &M, ThreadId Thread);
/// Returns the states in which the starting thread goes on.
Outcomes runThread(Machine &M, State S, ThreadId Thread, const Value &Function,
                   llvm::ArrayRef<Value> Arguments);
void noteConditionWait(Machine &M, const State &S, const Value &Condition);
/// The main thread waits, so each worker does what it has been given since it
/// started, until it waits too. Returns the states that they leave.
Outcomes runWorkers(Machine &M, State S);
void joinThreads(Machine &M, State &S, const Value &Handle);
/// Runs a host function that has just been queued under `Tag`.
Outcomes runHostFunction(Machine &M, State S, WorkTag Tag,
                         const Value &Function,
                         llvm::ArrayRef<Value> Arguments);

bool shareALock(const LockSet &A, const LockSet &B);
void lock(Machine &M, State &S, const Value &Mutex);
void unlock(Machine &M, State &S, const Value &Mutex);
void barrier(Machine &M, State &S);
/// `Through` is the condition variable or the like, if that is known.
void sendSignal(Machine &M, const State &S, const Value &Through = {});
/// The current thread has waited for another, or for a host function.
void receiveSignal(Machine &M, State &S);

/// Each checks against the other threads, and keeps a record for later ones.
void shareAccess(Machine &M, const State &S, Touch &T);
void shareLaunch(Machine &M, const State &S, WorkTag Tag, Stream On);

/// Decides the pairs that a signal may order, now that all signals are known.
void checkSignalled(Machine &M);

/// The current thread's instance, if `Variable` is the address of a
/// `thread_local` one.
Value threadLocal(Machine &M, const Value &Variable);

} // namespace umguard

#endif
