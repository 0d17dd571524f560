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

/// An allocation's pages, and how the CPU has been going through them.
struct Extent : Space {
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
  Range blockFor(Extent &E, Address At) const;
  /// Starts new pages as zeros on both sides, with nothing to fetch.
  void add(const Space &New);

  /// Fetches what is stale and lets the CPU in. False if the kernel refuses.
  bool open(const Space &E, Range Part, Access Wanted);

  /// Hands the extents to the GPU: closes them, then uploads what is dirty.
  void close(std::span<Extent *> Extents);
  /// Likewise for runs of pages, which must be in ascending order.
  void close(std::span<const Move> Runs);
  /// Likewise for a part. It stays fresh on the host unless `GpuWrites`.
  void close(const Space &E, Range Part, bool GpuWrites);

  /// Closes pages and keeps their data where it is.
  void shut(Range Pages);
  /// Closes an extent whose data is no longer wanted.
  void drop(const Space &E);

  /// Takes data that was fetched some other way, for pages that are stale.
  void supply(const Space &E, Range Pages, const char *Data);
  /// The present contents of `Part`, without opening it. Null if unknown.
  const char *peek(const Space &E, Range Part);

  /// Visits the pages that the CPU may have written since the last call.
  void takeWrites(Range Pages, FunctionRef<void(Range)> Visit);

  Access accessAt(Address At) const { return Protection.at(At); }
  /// The pages around `At`, within `Bound`, that are as open as it is.
  Range runAt(Address At, Range Bound) const {
    return Protection.runAt(At).within(Bound);
  }

  /// Held pages stay open, because a system call is using them.
  void hold(Range Pages) { count(Pages, +1); }
  void release(Range Pages) { count(Pages, -1); }
  bool held(Range Pages) const;
  bool holdsAny() const { return Holds.boundaries(); }

private:
  /// What the host's copy of a page is worth.
  enum class Copy : std::uint8_t { Stale, Clean, Dirty };

  bool isSweep(const Extent &E, Address At) const;
  void fetch(const Move &Run);
  void collectDirty(const Move &Run, Copy Becomes, std::vector<Move> &Uploads);
  bool protect(Range Pages, Access To);
  void forEachUnheld(Range Pages, FunctionRef<void(Range)> Visit) const;
  void count(Range Pages, int Change);
  void evict();

  const Mover Transfer;
  const std::size_t Budget;
  RangeMap<Access> Protection;
  RangeMap<Copy> Host;
  RangeMap<bool> Written;
  RangeMap<int> Holds;
};

} // namespace umguard

#endif
