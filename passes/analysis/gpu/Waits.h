// What a call that waits does to the pending work.

#ifndef UMGUARD_PASSES_ANALYSIS_GPU_WAITS_H
#define UMGUARD_PASSES_ANALYSIS_GPU_WAITS_H

#include "passes/analysis/events/GapLog.h"
#include "passes/analysis/events/Observer.h"
#include "passes/analysis/events/Tally.h"
#include "passes/analysis/tables/Coverage.h"
#include "passes/analysis/threads/Teams.h"

namespace umguard {

class Waits {
public:
  Waits(const CallStack &Stack, const Observers &Audience, GapLog &Gaps,
        Tally &Counts, const ThreadTable &Threads, HandleTables &Tables,
        Coverage &Judge, Teams &Crew)
      : Stack(Stack), Audience(Audience), Gaps(Gaps), Counts(Counts),
        Threads(Threads), Tables(Tables), Judge(Judge), Crew(Crew) {}

  void forStream(State &S, const StreamSet &On, const WaitCall &Call);
  void forEvent(State &S, const Value &Event, const WaitCall &Call);
  void forDevice(State &S, int Device, const WaitCall &Call);
  /// A handle that is not known joins every thread.
  void forThread(State &S, const Value &Handle);
  /// The current call may wait for anything, so no work must be pending now.
  void forAnything(State &S, const std::string &Call);

  /// A position in the record of the waits in loops, on all paths.
  struct Mark {
    std::size_t Completed = 0;
    std::size_t Joined = 0;
    std::size_t Tables = 0;
    std::size_t Deferred = 0;
  };
  Mark mark() const {
    return {Awaited.size(), Joined.size(), Tables.waits().size(), Deferred};
  }
  /// Whether a wait since `Start` has left work for the end of the loop.
  bool deferredSince(Mark Start) const { return Deferred != Start.Deferred; }
  bool completedSince(Mark Start) const {
    return Awaited.size() != Start.Completed;
  }
  bool joinedSince(Mark Start) const { return Joined.size() != Start.Joined; }
  /// The waits since `Start` that went from one element of a table to another.
  std::vector<TableWait> sweepsSince(Mark Start) const;
  /// Ends a loop that began at `Start`, on a path whose iterations are not all
  /// known. It is taken to have made each of its waits, other than `Sweeps`.
  void assumeWaitsMade(State &S, Mark Start,
                       llvm::ArrayRef<TableWait> Sweeps) const;
  /// The inputs on `S` for which the loop makes none of its waits for the work
  /// that is pending, as `if (verbose) wait();` does. They are told by what was
  /// fixed before `LoopBegan`. Absent if there are none.
  std::optional<PathCondition> skipsWaits(ValueTable &Values, const State &S,
                                          Mark Start,
                                          ValueTable::Mark LoopBegan) const;

private:
  void apply(State &S, Wait Event, const TableWait &Which,
             llvm::function_ref<void(Ownership &)> Complete);
  bool deferToLoopEnd(const State &S, const StreamSet &On);
  bool decidesNow(const TableWait &Which) const;

  const CallStack &Stack;
  const Observers &Audience;
  GapLog &Gaps;
  Tally &Counts;
  const ThreadTable &Threads;
  HandleTables &Tables;
  Coverage &Judge;
  Teams &Crew;
  struct Completion {
    WorkTag Tag;
    HandleId Stream;
    PathCondition When;

    bool isOf(const Work &W) const { return W.Tag == Tag && W.On.Id == Stream; }
  };
  std::vector<Completion> Awaited;
  std::vector<ThreadId> Joined;
  std::size_t Deferred = 0;
};

} // namespace umguard

#endif
