// Opens pages to the CPU and closes them again, and moves their contents with
// them. Pages stay closed until the CPU touches them, so the cost of a launch
// follows what the CPU did since the last one, not what is allocated.

#ifndef UMGUARD_RUNTIME_BACKING_PAGER_H
#define UMGUARD_RUNTIME_BACKING_PAGER_H

#include "runtime/backing/Heap.h"
#include "runtime/support/FunctionRef.h"
#include "runtime/support/RangeMap.h"

#include <functional>

namespace umguard {

enum class Access : std::uint8_t { None, Read, Write };

/// An allocation's pages, and what the host's copy of them is worth.
struct Extent : Space {
  enum class Copy : std::uint8_t { Stale, Clean, Dirty };

  RangeMap<Copy> Host;
  /// The GPU cannot have written yet, so a stale page is as good as a clean
  /// one.
  bool Pristine = true;
  /// Faults since the pages were last closed, and the bytes that the next
  /// opens.
  unsigned Faults = 0;
  std::uint64_t Block = 0;
};

/// The caller serialises all use.
class Pager {
public:
  using Mover = std::function<void(std::span<const Move>, Toward)>;

  /// `Transfer` moves data, and is empty if there is only one copy. Pages are
  /// closed early to keep the number of mappings that they add within `Budget`.
  Pager(Mover Transfer, std::size_t Budget)
      : Transfer(std::move(Transfer)), Budget(Budget) {}

  /// Half of the mappings that the kernel allows a process.
  static std::size_t systemBudget();

  /// The pages to open for a fault at `At`: more with each fault of a sweep,
  /// so that it takes few faults, while scattered accesses move little data.
  static Range blockFor(Extent &E, Address At);

  /// Makes reused pages read as zero again.
  static void clear(Extent &E);

  /// Fetches what is stale and lets the CPU in. False if the kernel refuses.
  bool open(Extent &E, Range Part, Access Wanted);

  /// Hands the extents to the GPU: closes them, then uploads what is dirty.
  void close(std::span<Extent *> Extents);
  /// Likewise for a part. It stays fresh on the host unless `GpuWrites`.
  void close(Extent &E, Range Part, bool GpuWrites);

  /// Closes pages and keeps their data where it is.
  void shut(Range Pages);
  /// Closes an extent whose data is no longer wanted.
  void drop(Extent &E);

  /// The present contents of `Part`, without opening it. Null if unknown.
  const char *peek(Extent &E, Range Part);

  Access accessAt(Address At) const { return Protection.at(At); }

  /// Held pages stay open, because a system call is using them.
  void hold(Range Pages) { count(Pages, +1); }
  void release(Range Pages) { count(Pages, -1); }
  bool held(Range Pages) const;

private:
  void fetch(Extent &E, Range Pages);
  void collectDirty(Extent &E, Range Pages, Extent::Copy Becomes,
                    std::vector<Move> &Uploads);
  bool protect(Range Pages, Access To);
  void forEachUnheld(Range Pages, FunctionRef<void(Range)> Visit) const;
  void count(Range Pages, int Change);
  void evict();

  const Mover Transfer;
  const std::size_t Budget;
  RangeMap<Access> Protection;
  RangeMap<int> Holds;
};

} // namespace umguard

#endif
