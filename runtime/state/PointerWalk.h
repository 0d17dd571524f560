// One search from some pointers, through the holders that they lead to.

#ifndef UMGUARD_RUNTIME_STATE_POINTERWALK_H
#define UMGUARD_RUNTIME_STATE_POINTERWALK_H

#include "runtime/state/PointerCache.h"
#include "runtime/state/PointerSet.h"

#include <deque>
#include <set>

namespace umguard {

/// Where some pointers lead.
struct Reach {
  /// One pointer into each live managed allocation. It is `ReadOnly` only if
  /// all of them are.
  std::map<MemoryId, PointerArgument> Certain = {};
  /// Likewise, if a kernel has stored a pointer that it had.
  std::map<MemoryId, PointerArgument> Possible = {};
  /// A pointer in memory, certain or possible, to each allocation that an
  /// argument points to as well.
  std::map<MemoryId, PointerArgument> AlsoStored = {};
  /// Like the first two, for pointers in memory that lead to freed allocations.
  std::map<MemoryId, PointerArgument> Dangling = {}, PossiblyDangling = {};
  /// A pointer in memory, certain or possible, to each stretch of ordinary host
  /// memory, if those are looked for.
  std::map<Range, PointerArgument> Pageable = {};
  /// A copy, or work that was not followed, may still be filling a holder.
  bool Unsettled = false;
  /// Some holder could not be read, or not in time, so they may lead anywhere.
  bool Unread = false;

  /// The pointer in memory to an allocation among the `Certain`, or null.
  const PointerArgument *storedPointerTo(MemoryId Id) const {
    if (const auto Found = AlsoStored.find(Id); Found != AlsoStored.end())
      return &Found->second;
    return Certain.at(Id).Indirect ? &Certain.at(Id) : nullptr;
  }
  /// Whether only a later look can tell if they lead to the allocation.
  bool leavesOpen(MemoryId Id) const {
    return Unsettled || Possible.contains(Id);
  }
};

class PointerWalk {
public:
  /// With the launch count of earlier work in `Since`, pointers that were
  /// replaced after that count too.
  PointerWalk(const Emulation &Target, Holders &All, PointerCache &Cache,
              Look Doubtful, std::uint64_t Since = UINT64_MAX)
      : Target(Target), All(All), Cache(Cache), Doubtful(Doubtful),
        Since(Since) {}

  void run(std::span<const PointerArgument> Roots);

  Reach Found;
  /// All the pointers that were met, and how many of them are only possible.
  PointerSet Seen;
  std::size_t OnlyPossible = 0;
  /// Some led to freed memory, or to nothing.
  bool MetStale = false;
  struct Search {
    Holder Of;
    bool Conclusive = false;
  };
  std::map<HeldPointers *, Search> Searched;

private:
  void visit(const PointerArgument &Word, bool Certain);
  void search(const Holder &Of, const PointerArgument &Word);
  void follow(Address Value, const PointerArgument &Outer);

  const Emulation &Target;
  Holders &All;
  PointerCache &Cache;
  const Look Doubtful;
  const std::uint64_t Since;
  Allowance Own;
  /// The pointers still to visit. Those that are only possible come last.
  std::deque<PointerArgument> Next;
  std::vector<std::pair<SharedWords, PointerArgument>> Later;
  std::set<std::pair<SharedWords, Handling>> SeenLater;
};

} // namespace umguard

#endif
