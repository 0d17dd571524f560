// Which side needs managed data when, and where the data may be at that time.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_RESIDENCY_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_RESIDENCY_H

#include "passes/rewrite/placement/InsertionPoint.h"

namespace umguard::rewrite {

/// One page fault moves as much, so a hint for less cannot pay.
inline constexpr std::int64_t LeastWorthMoving = 65536;

/// One side's need for data: the uses through one pointer at one site, by GPU
/// work or by a sweep. A sweep is a loop or a call in which the CPU goes
/// through many elements.
struct Demand {
  SiteIndex Site = 0;
  bool ByHost = false;
  std::vector<std::pair<EventIndex, const Use *>> Uses;

  std::set<AllocationIndex> allocations() const;
};

/// A reaching-definitions analysis of where data lives, over the trace.
class Residency {
public:
  Residency(const Snapshot &Now, const EventGraph &Events);

  const EventGraph &events() const { return Events; }
  /// In the order of execution.
  const std::vector<Demand> &demands() const { return Demands; }

  /// Whether the host goes through much of the allocation there.
  bool isSweep(const Event &E, AllocationIndex Memory) const;
  bool isSmall(const Use &U) const;
  bool hasHint(AllocationIndex Memory,
               llvm::function_ref<bool(HintKind)> Test) const;

  /// The events that may have left the demand's data on the other side, with no
  /// planned hint in between. Absent if the data is surely in place. A
  /// `__managed__` variable may be out of place without any such event.
  std::optional<EventSet> sources(const Demand &D) const;

  /// A hint at the point will serve the demand, or all of its allocations.
  void recordMove(const Demand &D, const InsertionPoint &At, bool Whole);
  /// Both sides will keep a copy, so reads move nothing.
  void recordCopies(AllocationIndex Memory) { Copied.insert(Memory); }
  bool isCopied(AllocationIndex Memory) const {
    return Copied.contains(Memory);
  }

private:
  struct Move {
    Region After;
    /// The statements of its block that come before the hint.
    Span Before;
    Demand Serves;
    bool Whole;
  };

  void findSweeps();
  void findDemands();
  bool covers(const Event &Earlier, const Use &Own, const Demand &D,
              const Use &Wanted) const;
  bool isFollowedByMove(const Event &Launch, const Demand &D,
                        AllocationIndex Memory) const;
  Barriers barriers(const Demand &D, const Use &Wanted) const;

  const Snapshot &Now;
  const EventGraph &Events;
  std::set<std::pair<SiteIndex, AllocationIndex>> Sweeps;
  std::vector<Demand> Demands;
  std::vector<Move> Moves;
  std::set<AllocationIndex> Copied;
};

/// Whether a kernel that uses the memory may still be running at the sweep.
bool overlapsGpuWork(const EventGraph &Events, const Demand &D);

/// Whether one loop holds both sites. With `Innermost`, that of the first.
bool shareLoop(const EventGraph &Events, SiteIndex First, SiteIndex Second,
               bool Innermost);

} // namespace umguard::rewrite

#endif
