// The managed memory that a kernel can get to through pointers in memory,
// whoever stored them: the CPU, a copy or another kernel.
//
// A holder's pointers are found by reading it, and are kept until it may have
// changed. A kernel can store only pointers that it can get to itself. So after
//
//   link<<<1, 1>>>(Node, Data);    // Node->Values = Data;
//
// `Node` *possibly* leads to `Data`, and is read again only if someone asks
// about `Data`. That in turn is read only for a kernel that may load a pointer
// from it.

#ifndef UMGUARD_RUNTIME_STATE_STOREDPOINTERS_H
#define UMGUARD_RUNTIME_STATE_STOREDPOINTERS_H

#include "runtime/state/Surveys.h"

namespace umguard {

/// The caller serialises all use.
class StoredPointers {
public:
  using Transfer = PointerCache::Transfer;

  StoredPointers(const Emulation &Target, Schedule &Queued,
                 AllocationTable &Memory, Protection &Pages)
      : Target(Target), Queued(Queued), Memory(Memory), All(Memory, Pages),
        Cache(Target, Queued, All, Pages), Walks(Target, All, Cache) {}

  /// Until a rule calls the first, a launch costs nothing here. Nor does it
  /// once the second has been called as often.
  void startFollowing();
  void stopFollowing() { --Followers; }
  /// Likewise, and pointers to ordinary host memory are followed too.
  void startFindingPageable();
  void stopFindingPageable();
  bool isFollowing() const {
    return Followers && (Memory.anyLive() || All.Pageable);
  }

  void add(const Block &New);
  /// Makes a variable known, unless it is already.
  void addVariable(const Block &Variable);
  /// Forgets the blocks that overlap `Bytes`.
  void remove(Range Bytes);
  Holder holderOf(Address Pointer) { return All.find(Pointer); }
  Range targetOf(Address Pointer) { return All.targetOf(Pointer); }
  bool isInBlock(Address Pointer) { return holderOf(Pointer).Other; }
  /// Whether queued work may yet write the host memory at `At`.
  bool mayStillChange(Address At);
  void allocated(const Allocation &A) { Cache.allocated(A.Memory.Id); }
  void freed(const Allocation &A) { forget(A.Bytes.Begin); }
  /// Anything may have been stored anywhere.
  void forgetContents() {
    Cache.forgetContents();
    Walks.clear();
  }
  void forgetContexts();

  /// A copy or a memset to the holder at `At` has been queued, or a graph with
  /// such a copy is about to be.
  void overwritten(Address At, Transfer By);
  /// Likewise for a copy of `Data` from the host, which then needs no reading.
  void copied(Address At, std::span<const char> Data);
  /// Follows the rules' `willLaunch`, so that they see memory as it was.
  void beginLaunch(const LaunchSite &Site);
  void endLaunch(const LaunchSite &Site) { Cache.endLaunch(Site.Tag); }
  bool isStarting(WorkTag Tag) const { return Cache.isStarting(Tag); }

  /// With the launch count of earlier work in `Since`, pointers that were
  /// replaced after that count too.
  Reach follow(std::span<const PointerArgument> Roots, Look Doubtful,
               std::uint64_t Since = UINT64_MAX);
  /// From the arguments and the variables of the latest work from `Site`.
  Reach follow(const LaunchSite &Site, Look Doubtful);
  /// What following the site with `Look::Never` would meet. That is much faster
  /// to tell.
  std::shared_ptr<const Survey> survey(const LaunchSite &Site);
  /// False if following the site is sure to meet no pointer to freed memory,
  /// and to leave nothing open.
  bool mayDangle(const LaunchSite &Site);
  /// Adds those of the words that point into a holder.
  void collect(std::span<const PointerArgument> Words, PointerSet &Into);
  /// What the launch in flight will find in `Part` of a holder. Empty if other
  /// work may change it first.
  std::vector<char> settledContents(const Holder &Of, Range Part,
                                    Allowance &Own);
  /// False while the driver cannot be asked for device memory.
  bool canRead() const { return Cache.canRead(); }

private:
  void forget(Address Start);
  void expectNewMappings();

  const Emulation &Target;
  Schedule &Queued;
  AllocationTable &Memory;
  Holders All;
  PointerCache Cache;
  Surveys Walks;
  unsigned Followers = 0;
};

} // namespace umguard

#endif
