// What a call that waits does to the pending work.

#ifndef UMGUARD_PASSES_ANALYSIS_GPU_WAITS_H
#define UMGUARD_PASSES_ANALYSIS_GPU_WAITS_H

#include "passes/analysis/events/GapLog.h"
#include "passes/analysis/events/Observer.h"
#include "passes/analysis/events/Tally.h"

namespace umguard {

class Waits {
public:
  Waits(const Memory &Mem, const CallStack &Stack, const Observers &Audience,
        GapLog &Gaps, Tally &Counts)
      : Mem(Mem), Stack(Stack), Audience(Audience), Gaps(Gaps), Counts(Counts) {
  }

  void forStream(State &S, const StreamSet &On, const WaitCall &Call);
  void forEvent(State &S, const Value &Event, const WaitCall &Call);
  void forDevice(State &S, int Device, const WaitCall &Call);
  /// The current call may wait for anything, so no work must be pending now.
  void forAnything(State &S, const std::string &Call);

  /// A position in the record of the blocking waits on all paths.
  struct Mark {
    std::size_t Completed = 0;
    std::size_t Streams = 0;
    std::size_t Deferred = 0;
  };
  Mark mark() const {
    return {Awaited.size(), AwaitedStreams.size(), Deferred};
  }
  /// Whether a wait since `Start` has left work for `completeLoop` to complete.
  bool deferredSince(Mark Start) const { return Deferred != Start.Deferred; }
  /// Ends a loop of unknown length that began at `Start` with `AtEntry`
  /// pending. It is taken to have waited for all the work that some iteration
  /// can, so that one loop which launches on `streams[i]` and another which
  /// waits for `streams[i]` leave the GPU idle.
  void completeLoop(State &S, Mark Start, llvm::ArrayRef<Work> AtEntry) const;

private:
  void apply(State &S, Wait Event,
             llvm::function_ref<void(Ownership &)> Complete);
  bool deferToLoopEnd(const State &S, const StreamSet &On);
  bool awaitedSiblingsOf(const Stream &One, Mark Start) const;

  const Memory &Mem;
  const CallStack &Stack;
  const Observers &Audience;
  GapLog &Gaps;
  Tally &Counts;
  std::vector<std::pair<WorkTag, HandleId>> Awaited;
  std::vector<Stream> AwaitedStreams;
  std::size_t Deferred = 0;
};

} // namespace umguard

#endif
