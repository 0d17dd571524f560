// What the first tier knows of pending work at one point of a function.

#ifndef UMGUARD_PASSES_SUMMARY_PENDINGSTATE_H
#define UMGUARD_PASSES_SUMMARY_PENDINGSTATE_H

#include "passes/summary/ValueFlow.h"

namespace llvm {
class CallBase;
class Value;
} // namespace llvm

namespace umguard {

/// Work is told apart only by which waits surely complete it.
enum class Queues : std::uint8_t {
  None = 0,
  /// The legacy default stream of the current device.
  Default = 1 << 0,
  /// Its other streams.
  Created = 1 << 1,
  /// Work that no wait in view surely completes: that of another thread, or of
  /// a device that is no longer current.
  Foreign = 1 << 2,
  All = Default | Created | Foreign,
  LLVM_MARK_AS_BITMASK_ENUM(Foreign)
};

inline bool overlap(Queues A, Queues B) { return (A & B) != Queues::None; }

/// Work that the function, or a callee that has returned, may have queued.
struct QueuedWork {
  Queues In = Queues::None;
  /// For `Created`: the expression that named the stream, while that still
  /// holds.
  const llvm::Value *Stream = nullptr;
  /// One call that queues it: the innermost that the user wrote, if there is
  /// one.
  const llvm::CallBase *Launch = nullptr;
};

/// The state is relative to the function's entry, so that one pass over its
/// body serves every caller. A join only adds to it, and it is finite.
class PendingState {
public:
  /// No path gets here.
  PendingState() = default;
  static PendingState atEntry();

  bool reached() const { return Reached; }
  /// The queues in which work from before the call may still be pending.
  Queues inherited() const { return Inherited; }
  llvm::ArrayRef<QueuedWork> queued() const { return Queued; }

  void queue(QueuedWork New);
  void drain(Queues Awaited);
  void drainStream(const llvm::Value &Stream);
  /// The expressions that named streams may now name others.
  void forgetStreams();
  void switchDevice() { strand(Queues::All); }
  /// Goes through a call whose callee ends in `Exit`.
  void apply(const PendingState &Exit, const llvm::CallBase &Call);
  /// Returns whether this changed.
  bool join(const PendingState &Other);

private:
  /// The work in `Left` is left behind on another device.
  void strand(Queues Left);

  bool Reached = false;
  Queues Inherited = Queues::None;
  /// Those of `Inherited` that have been stranded.
  Queues Stranded = Queues::None;
  llvm::SmallVector<QueuedWork, 1> Queued;
};

} // namespace umguard

#endif
