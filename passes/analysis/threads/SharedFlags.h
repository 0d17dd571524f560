// Finds the reads whose result depends on how threads are scheduled.

#ifndef UMGUARD_PASSES_ANALYSIS_THREADS_SHAREDFLAGS_H
#define UMGUARD_PASSES_ANALYSIS_THREADS_SHAREDFLAGS_H

#include "passes/analysis/events/CallStack.h"

#include <map>
#include <set>

namespace umguard {

using Loads = std::set<const llvm::Instruction *>;

/// A thread is run to its end where it starts. So it never sees what others
/// store later, and they see only what it has left. This finds the reads under
/// a lock that could see something else, for the next run to doubt.
class SharedFlags {
public:
  explicit SharedFlags(const CallStack &Stack) : Stack(Stack) {}

  /// The current instruction loads or stores a number while it holds a lock.
  void noteAccess(const State &S, const Value &Pointer, bool Stores);
  const Loads &unsettled() const { return Unsettled; }

  /// A host function is run where it is queued, though it may run much later.
  void noteStoreByHostFunction(const Value &Pointer);
  /// Whether such a store may be yet to come.
  bool awaitsHostFunction(const State &S, const Value &Pointer) const;

private:
  struct Access {
    ThreadId Thread;
    bool Stores;
    const llvm::Instruction *At;

    auto operator<=>(const Access &) const = default;
  };

  const CallStack &Stack;
  std::map<std::pair<ObjectId, std::int64_t>, std::set<Access>> ByPlace;
  std::map<std::pair<ObjectId, std::int64_t>, std::set<WorkTag>>
      ByHostFunctions;
  Loads Unsettled;
};

} // namespace umguard

#endif
