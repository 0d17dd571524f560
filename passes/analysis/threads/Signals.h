// Matches what one thread waits for with what another has done.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_SIGNALS_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_SIGNALS_H

#include "passes/analysis/domain/State.h"

#include "llvm/ADT/ArrayRef.h"

namespace umguard {

/// Something that another thread can wait for: a notification, the release of a
/// semaphore, or a store that is atomic or made under a lock.
struct Post {
  /// The address of that object. Undefined if it is not known exactly.
  Value Channel;
  /// The number that was stored, if there is one.
  Range Stored;
  ContextId At = 0;
  bool InLongLoop = false;
  enum Kind : std::uint8_t { Notifies, Sets, Counts };
  Kind Does = Notifies;
  /// The number that it has replaced, if that is known.
  std::optional<std::int64_t> Replaced = {};
};

/// One wait. A loop such as `while (stage < 2);` is one, on the channel
/// `stage`, that accepts the numbers from 2 on.
struct SignalWait {
  struct Source {
    Value Channel;
    Range Accepted = {};
    /// Any one post will do, as for a semaphore. A latch may need several.
    bool TakesOnePost = false;
    /// The loop that polls it may end without it, by a count or by the clock.
    bool MayGiveUp = false;
    /// So many waits need no post, as the semaphore began with that count.
    unsigned Spare = 0;
    /// Unlike a barrier, it does not care which thread notifies it.
    bool TakesAnyonesPost = false;
    /// Of a counter: whether one step less than it has made would keep the loop
    /// waiting. Absent if that is not known.
    std::optional<bool> NeedsLastStep = {};
  };
  /// Empty if what it waits for is not known.
  llvm::SmallVector<Source, 1> Sources;
  ContextId At = 0;
  bool InLongLoop = false;
};

/// What some waits prove about how far another thread has come.
enum class Proof : std::uint8_t {
  /// None of them is for that thread.
  Unrelated,
  /// They may have ended on an earlier post.
  TooEarly,
  /// Both earlier and later posts fit, and which are needed is not known.
  Ambiguous,
  Reached,
};

/// Whether `Waits` end only after a post from the index `From` on. `Rivals` are
/// the posts of other threads, which may end them too.
Proof proofOf(llvm::ArrayRef<SignalWait> Waits, llvm::ArrayRef<Post> Posts,
              std::size_t From, llvm::ArrayRef<Post> Rivals = {});

} // namespace umguard

#endif
