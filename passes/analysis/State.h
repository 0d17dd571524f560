// All that the interpreter knows at one point of one path.

#ifndef UMGUARD_PASSES_ANALYSIS_STATE_H
#define UMGUARD_PASSES_ANALYSIS_STATE_H

#include "common/ownership/Ownership.h"
#include "passes/analysis/CallStack.h"
#include "passes/analysis/Contents.h"

#include <memory>
#include <string>

namespace umguard {

/// A value that copies share until one of them edits it.
template <typename T> class Shared {
public:
  Shared() = default;
  explicit Shared(T Initial) : Box(new Holder(std::move(Initial))) {}

  explicit operator bool() const { return Box != nullptr; }
  const T &operator*() const { return Box->Item; }
  const T *operator->() const { return &Box->Item; }
  T &edit() {
    if (Box.useCount() > 1)
      Box = new Holder(Box->Item);
    return Box->Item;
  }
  /// Identity, not equality.
  bool operator==(const Shared &Other) const { return Box == Other.Box; }

private:
  struct Holder : llvm::RefCountedBase<Holder> {
    explicit Holder(T Item) : Item(std::move(Item)) {}
    T Item;
  };
  llvm::IntrusiveRefCntPtr<Holder> Box;
};

struct ObjectState {
  Contents Bytes;
  /// Changes whenever `Bytes` does.
  SymbolId Version = 0;
  Value Size;
  /// 1 once it is freed, and `NeverMade` on a path that did not allocate it.
  Value Freed = Value::constant(0);
  static constexpr std::int64_t NeverMade = 2;
  /// Tells apart what one place allocates in successive iterations.
  SymbolId Birth = 0;
  ContextId FreedAt = 0;
  ContextId AttachedAt = 0;
  ContextId DiscardedAt = 0;
  Range Discarded = Range::none();
  /// It stands for all that one place allocated in a summarised loop.
  bool Many = false;
  /// An attach may have been meant for another object, so the model's
  /// attachment is a guess.
  bool VagueAttachment = false;
  /// A reset of the device freed it, so a later `cudaFree` is harmless.
  bool Reset = false;
  /// `cudaHostRegister` has pinned it.
  bool Registered = false;
};

/// 0 is the main thread.
using ThreadId = std::uint32_t;
/// Sorted names of mutexes.
using LockSet = llvm::SmallVector<std::uint64_t, 2>;

/// A call that one might take for a sync, and the work that outlived it.
struct NearMiss {
  ContextId At = 0;
  WorkTag Survivor = 0;
  /// Completes "this call ...".
  std::string Reason;
  /// It does wait, though for something else.
  bool Waits = false;
};

/// The part of a state that decides whether paths stay apart.
struct Activity {
  Ownership Gpu;
  /// Threads that were started and not yet joined, sorted.
  llvm::SmallVector<ThreadId, 4> Running = {};
  LockSet Locks = {};
  /// The failed hint that `cudaGetLastError` would return.
  ContextId LastError = 0;
  /// Where the program last saw a hint's error, unless it has since gone on.
  ContextId Handling = 0;
  /// Only for notes.
  std::vector<NearMiss> NearMisses = {};
  llvm::SmallVector<int, 2> DevicesUsed = {};
};

inline constexpr std::uint32_t NoEvent = ~0U;

struct State {
  /// An object that is absent has its initial state.
  PersistentMap<Shared<ObjectState>> Heap;
  PathCondition Path;
  Shared<Activity> Now;
  /// In the trace.
  std::uint32_t LastEvent = NoEvent;

  const Ownership &gpu() const { return Now->Gpu; }
  Ownership &editGpu() { return Now.edit().Gpu; }
};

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
