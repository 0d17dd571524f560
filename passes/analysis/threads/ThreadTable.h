// The host threads of a program.
//
// A thread is run to its end at the place that starts it. What it launched and
// touched is kept here, to be checked against all that other threads do until
// it is joined.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_THREADTABLE_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_THREADTABLE_H

#include "passes/analysis/events/Events.h"
#include "passes/analysis/threads/Signals.h"

#include <deque>

namespace umguard {

/// A function that runs when the program or a thread ends.
struct ExitHandler {
  Value Function;
  Value Argument;

  bool operator==(const ExitHandler &) const = default;
};

/// How far a thread has come in synchronising with others.
struct SyncPoint {
  LockSet Locks;
  /// The number of the latest barrier that it has passed.
  unsigned Phase = 0;
  /// The times that it has waited for a signal, where a loop counts as one, and
  /// the length of its list of them.
  unsigned Waits = 0;
  std::size_t Heard = 0;

  bool operator==(const SyncPoint &) const = default;
};

/// How far the current thread has come on one path.
struct ThreadProgress : PathFact {
  static constexpr bool PerThread = true;
  unsigned Phase = 0;

  void join(const ThreadProgress &Other) {
    Phase = std::max(Phase, Other.Phase);
  }
  bool operator==(const ThreadProgress &) const = default;
};

/// A timed wait gave up on this path. It counts only on the path where it did
/// not, so this keeps the counts from before.
struct TimedOut : PathFact {
  static constexpr bool KeepsPathsApart = true;
  static constexpr bool PerThread = true;
  std::optional<SyncPoint> Before;

  bool operator==(const TimedOut &) const = default;
};

/// The conditions under which a thread did something. There are none for a
/// thread in a summarised loop, where one symbol has many values.
using Occasion = std::optional<PathCondition>;

struct ThreadAccess {
  ObjectAccess Access;
  SyncPoint When;
  Occasion Path = {};
  /// The posts, and the waits for the GPU, that its thread had made.
  std::size_t Posts = 0;
  std::size_t GpuWaits = 0;
};

struct ThreadLaunch {
  WorkTag Tag = 0;
  HandleId Stream = 0;
  /// Its locks are those held from the launch until the work is complete.
  SyncPoint When;
  /// It was pending at its thread's last signal, or came after that.
  bool OutlivesSignals = true;
  /// It came between two signals from one place, as in a producer's loop.
  bool Recurs = false;
  /// The signals that its thread had sent.
  std::size_t Signals = 0;
  /// The condition variable that its thread had notified, and not waited since.
  Value Notified = {};
  Occasion Path = {};
  /// The first post that its thread made with the work complete.
  std::size_t FirstPostAfter = 0;
};

/// A wait for the GPU by a thread of an OpenMP team.
struct TeamWait {
  llvm::SmallVector<Stream, 2> Streams = {};
  llvm::SmallVector<HandleId, 2> Events = {};
  std::optional<int> Device = {};
  unsigned Phase = 0;
  Occasion Path = {};

  bool covers(const Work &W) const;
};

/// Work that was pending when such a thread came to a barrier.
struct WorkAtBarrier {
  Work Pending;
  unsigned Barrier = 0;
  Occasion Path;
};

/// The part that a thread plays in an OpenMP team.
struct TeamMember {
  /// The parallel region. 0 for any other thread.
  ContextId Team = 0;
  /// Its place among the threads that are run, and whether it is the last.
  unsigned Index = 0;
  bool IsLast = false;
  /// What `omp_get_thread_num` and `omp_get_num_threads` give.
  Value Number = Value::constant(0);
  Value Size = Value::constant(1);
  bool AskedItsNumber = false;
  std::vector<TeamWait> GpuWaits = {};
  std::vector<WorkAtBarrier> LeftPending = {};
};

struct ThreadInfo {
  ContextId StartedAt = 0;
  Value Function;
  llvm::SmallVector<Value, 1> Arguments;
  TeamMember Member;
  /// It stands for a thread on which a library may run a callback.
  bool IsLibrarys = false;
  /// What held when it was started: the locks of its parent, and the waits and
  /// posts that the main thread had made.
  LockSet ParentLocks;
  unsigned MainWaits = 0;
  std::size_t MainHeard = 0;
  std::size_t MainPosts = 0;

  /// As in `SyncPoint`.
  unsigned Waits = 0;
  std::vector<SignalWait> Heard;
  std::vector<Post> Posts;
  /// Where it has sent signals, in order.
  std::vector<ContextId> Signals;
  /// What it has last signalled through, unless it has waited since.
  Value Notified;
  std::vector<ThreadAccess> Accesses;
  std::vector<ThreadLaunch> Launches;

  /// Where `pthread_exit` left it, or where it waits for more to do.
  Outcomes Exited;
  /// Those of its thread-local objects.
  std::vector<ExitHandler> Destructors;
  /// Where it waits on a condition variable, on which, and its state when it
  /// first did.
  llvm::SmallVector<ContextId, 1> WaitSites;
  Value Condition;
  std::optional<State> FirstWait;

  /// A *worker* waits in one place, as a thread that serves a queue does. It
  /// has nothing to do when it starts, so it takes another *turn* whenever the
  /// main thread blocks.
  bool isWorker() const { return WaitSites.size() == 1; }
};

enum class Turn : std::uint8_t {
  None,
  /// The worker has not yet taken a lock. It repeats what it did when it was
  /// started, which is not checked again.
  Starting,
  Serving,
};

class ThreadTable {
public:
  ThreadTable(Memory &Mem, const CallStack &Stack) : Mem(Mem), Stack(Stack) {}

  /// Names the thread that the current instruction starts.
  ThreadId create();
  ThreadInfo &operator[](ThreadId Id) { return Infos[Id]; }
  const std::deque<ThreadInfo> &all() const { return Infos; }
  ThreadId currentId() const { return Stack.enclosing().Thread; }
  ThreadInfo &current() { return Infos[currentId()]; }
  SyncPoint now(const State &S);
  Occasion occasion(const State &S) const {
    return Stack.enclosing().InLoopSummary ? Occasion() : S.Path;
  }
  /// Whether some other thread may be running.
  bool hasCompany(const State &S) const {
    return currentId() || !S.Now->Running.empty();
  }

  /// What the program holds in its `pthread_t` or `std::thread`.
  Value handleOf(ThreadId Id);
  /// 0 if `Handle` is none of those.
  ThreadId threadOf(const Value &Handle) const {
    return Handles.lookup(Handle.Base);
  }
  /// The current thread's instance, if `Variable` is the address of a
  /// `thread_local` one.
  Value localInstance(const Value &Variable) const;

  Turn &turn() { return WorkerTurn; }
  bool inTurn() const { return WorkerTurn != Turn::None; }

private:
  Memory &Mem;
  const CallStack &Stack;
  std::deque<ThreadInfo> Infos{1};
  llvm::DenseMap<ContextId, ThreadId> Started;
  llvm::DenseMap<ObjectId, ThreadId> Handles;
  Turn WorkerTurn = Turn::None;
};

/// Makes `Known` cover `New` too.
void widenOccasion(Occasion &Known, const Occasion &New);
bool shareALock(const LockSet &A, const LockSet &B);

template <typename Set, typename Item> void insertSorted(Set &Into, Item New) {
  auto *At = llvm::lower_bound(Into, New);
  if (At == Into.end() || *At != New)
    Into.insert(At, New);
}

} // namespace umguard

#endif
