// Host threads and host functions.
//
// A thread runs to its end at the place that starts it. What it launched and
// touched is kept, and checked against the rest of the program until it is
// joined, unless a lock, a barrier or a signal orders the two.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_H

#include "passes/analysis/HostAccess.h"

#include <map>

namespace umguard {

struct ThreadLaunch {
  WorkTag Tag = 0;
  HandleId Stream = 0;
  /// Those that are held from the launch until the work is complete.
  LockSet Locks;
  unsigned Phase = 0;
};

struct ThreadInfo {
  /// The parallel region, and the number within it, of an OpenMP thread.
  ContextId Team = 0;
  unsigned Member = 0;
  /// The barriers passed.
  unsigned Phase = 0;
  /// For each barrier, whether it got there with no GPU work pending.
  std::vector<bool> IdleAtBarrier;
  /// It has waited for a signal, so when it runs is no longer known.
  bool Ordered = false;
  LockSet ParentLocks;
  std::vector<Touch> Touches;
  std::vector<ThreadLaunch> Launches;
  /// Where `pthread_exit` left it.
  Outcomes Exited;
};

struct ThreadTable {
  std::deque<ThreadInfo> Infos{1};
  llvm::DenseMap<ContextId, ThreadId> Started;
  /// By the object that stands for the thread's handle.
  llvm::DenseMap<ObjectId, ThreadId> Handles;
  ThreadId Current = 0;
  /// The host function that is running.
  std::optional<WorkTag> HostFunction;
  std::map<WorkTag, std::vector<Touch>> HostFunctionTouches;
  /// Every join so far, on any path.
  std::vector<ThreadId> Joined;

  ThreadInfo &current() { return Infos[Current]; }
};

/// Names the thread that the current instruction starts.
ThreadId newThread(Machine &M);
Value threadHandle(Machine &M, ThreadId Thread);
/// Returns the states in which the starting thread goes on.
Outcomes runThread(Machine &M, State S, ThreadId Thread, const Value &Function,
                   llvm::ArrayRef<Value> Arguments);
void joinThreads(Machine &M, State &S, const Value &Handle);
/// Runs a host function that has just been queued under `Tag`.
Outcomes runHostFunction(Machine &M, State S, WorkTag Tag,
                         const Value &Function,
                         llvm::ArrayRef<Value> Arguments);

void lock(Machine &M, State &S, const Value &Mutex);
void unlock(Machine &M, State &S, const Value &Mutex);
void barrier(Machine &M, State &S);
/// The current thread has waited for another, or for a host function.
void receiveSignal(Machine &M, State &S);

/// Each checks against the other threads, and keeps a record for later ones.
void shareAccess(Machine &M, const State &S, Touch &T);
void shareLaunch(Machine &M, const State &S, WorkTag Tag, Stream On);

/// The current thread's instance of a `thread_local` variable.
Value threadLocal(Machine &M, const Value &Variable);

} // namespace umguard

#endif
