// All that the interpreter knows at one point of one path.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_STATE_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_STATE_H

#include "common/ownership/Ownership.h"
#include "passes/analysis/domain/Contents.h"
#include "passes/analysis/domain/DiscardedBytes.h"
#include "passes/analysis/domain/PathFacts.h"

#include <vector>

namespace umguard {

/// Names an instruction with the calls and loop iterations around it. 0 is
/// none.
using ContextId = std::uint32_t;
/// 0 is the main thread.
using ThreadId = std::uint32_t;
/// Names of mutexes, sorted.
using LockSet = llvm::SmallVector<std::uint64_t, 2>;

/// What is true of an object on one path.
struct ObjectState {
  Contents Bytes;
  /// Changes whenever `Bytes` does.
  SymbolId Version = 0;
  Value Size;
  /// 0 while it lives, 1 once it is freed, and `NeverMade` on a path that did
  /// not allocate it. It is a choice after `if (c) cudaFree(p);`.
  Value Freed = Value::constant(0);
  static constexpr std::int64_t NeverMade = 2;
  /// Tells apart what one place allocates in successive iterations.
  SymbolId Birth = 0;
  ContextId FreedAt = 0;
  /// The container that freed it there and lives on, as a growing vector does.
  Container FreedBy;
  ContextId AttachedAt = 0;
  ContextId DiscardedAt = 0;
  DiscardedBytes Discarded;
  /// A *summary object* stands for all that one place allocates in a loop that
  /// is not unrolled. A store to it is a weak update.
  bool IsSummary = false;
  /// The attachment in `Ownership` only may hold after an attach that may have
  /// been meant for another object, or whose flag is not known.
  Confidence Attachment;
  /// A reset of the device freed it, so a later `cudaFree` is harmless.
  bool Reset = false;
  /// `cudaHostRegister` has pinned it.
  bool Registered = false;
};

/// The error that `cudaGetLastError` would return.
struct PendingError {
  /// The call that failed, or 0.
  ContextId At = 0;
  std::int64_t Code = 0;

  explicit operator bool() const { return At != 0; }
  bool operator==(const PendingError &) const = default;
};

/// What is going on beside the current thread. Paths that differ in this stay
/// apart, so `if (gpu) launch();` and a later `if (gpu) wait();` stay related.
struct Activity {
  Ownership Gpu;
  /// Threads that were started and not yet joined, sorted.
  llvm::SmallVector<ThreadId, 4> Running = {};
  /// Those of them that a loop may have joined.
  llvm::SmallVector<ThreadId, 0> MayBeJoined = {};
  LockSet Locks = {};
  PendingError LastError = {};

  void join(ThreadId Thread) {
    llvm::erase(Running, Thread);
    llvm::erase(MayBeJoined, Thread);
  }
};

/// Copies share their parts, so a fork costs nothing, and a join costs as much
/// as the two states differ.
struct State {
  /// An object that is absent has its initial state.
  PersistentMap<Shared<ObjectState>> Heap;
  PathCondition Path;
  Shared<Activity> Now;
  PathFacts Facts = {};
  /// The latest pointer with several targets that was freed. Which of them it
  /// was is not known, but the same pointer leads to the same one.
  Value FreedChoice = {};

  const Ownership &gpu() const { return Now->Gpu; }
  Ownership &editGpu() { return Now.edit().Gpu; }
};

/// Whether `A` and `B` agree on all that keeps paths apart. With
/// `CompareKernels`, that includes which kernels are pending, and not only on
/// which streams.
bool mayMerge(const State &A, const State &B, bool CompareKernels = false);

/// One way in which a call ends.
struct Outcome {
  State After;
  /// The result, or the exception.
  Value Result;
  bool Threw = false;
};
using Outcomes = std::vector<Outcome>;

} // namespace umguard

#endif
