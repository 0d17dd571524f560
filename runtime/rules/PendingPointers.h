// Which allocations each piece of pending work may use, as far as its arguments
// tell.

#ifndef UMGUARD_RUNTIME_RULES_PENDINGPOINTERS_H
#define UMGUARD_RUNTIME_RULES_PENDINGPOINTERS_H

#include "runtime/state/State.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace umguard {

/// The launch's arguments, and the pointers that were copied to the GPU. If
/// some of those were dropped, it lists the rule `For` as undecided.
std::vector<PointerArgument> pointersGivenTo(State &Now, const LaunchSite &Site,
                                             Rule For);

class PendingPointers {
public:
  enum class Use : std::uint8_t {
    None,
    /// The latest run has only pointers to const into the allocation.
    Reads,
    /// An earlier run from the same site, which may still be pending, was given
    /// it.
    Earlier,
    Latest,
  };

  PendingPointers(const Schedule &Queued, AllocationTable &Memory)
      : Queued(Queued), Memory(Memory) {}

  /// Must precede the model's hearing of the launch.
  void add(const LaunchSite &Site, const std::vector<PointerArgument> &Words);
  Use useOf(const Work &Pending, const Allocation &A);

private:
  /// The model keeps one piece of work for all runs from a site on a stream.
  struct Runs {
    std::vector<PointerArgument> Latest;
    std::vector<MemoryAccess> LatestOperands;
    std::set<Address> Earlier;
    /// Worked out when first needed, since following pointers is slow.
    std::optional<std::map<MemoryId, Use>> Uses;
  };

  const Schedule &Queued;
  AllocationTable &Memory;
  std::map<std::pair<WorkTag, HandleId>, Runs> BySiteAndStream;
};

} // namespace umguard

#endif
