// Which allocations each piece of pending work may use, as far as its pointers
// tell.

#ifndef UMGUARD_RUNTIME_RULES_PENDINGPOINTERS_H
#define UMGUARD_RUNTIME_RULES_PENDINGPOINTERS_H

#include "runtime/state/State.h"

#include <map>
#include <optional>
#include <vector>

namespace umguard {

class PendingPointers {
public:
  enum class Use : std::uint8_t {
    None,
    /// It has only pointers to const into the allocation.
    Reads,
    /// An earlier run from the same site, which may still be pending, was given
    /// it.
    Earlier,
    Latest,
  };

  struct Answer {
    Use Certain = Use::None;
    /// More may turn out when the work has ended, or nothing more can be known.
    bool Open = false, Unread = false;
    /// The launch count at the earliest run that may be pending.
    std::uint64_t Since = 0;
  };

  explicit PendingPointers(State &Now) : Now(Now) {}

  /// Must precede the model's hearing of the launch.
  void add(const LaunchSite &Site);
  Answer useOf(WorkTag Tag, Stream On, const Allocation &A);
  /// The pointers of all the runs that may be pending.
  std::vector<PointerArgument> rootsOf(WorkTag Tag, Stream On);

private:
  /// The model keeps one piece of work for all runs from a site on a stream.
  struct Runs {
    std::vector<PointerArgument> Latest;
    std::vector<MemoryAccess> LatestOperands;
    PointerSet Earlier;
    bool Complete = true;
    /// The launch counts at the first of them and at the latest.
    std::uint64_t FirstAt = 0, LatestAt = 0;
    /// Worked out when first needed, since following pointers is slow.
    std::optional<Look> Followed;
    Reach OfLatest, OfEarlier;
  };

  void follow(Runs &Of, Look Doubtful);

  State &Now;
  std::map<std::pair<WorkTag, HandleId>, Runs> BySiteAndStream;
};

} // namespace umguard

#endif
