// Trees and lists are made of many small allocations, each on a page of its
// own. Those that are attached globally all have the same owner at any time. So
// they are opened and closed in runs, as the pages of one array are.

#ifndef UMGUARD_RUNTIME_STATE_SMALLOBJECTS_H
#define UMGUARD_RUNTIME_STATE_SMALLOBJECTS_H

#include "runtime/backing/Pager.h"
#include "runtime/state/Allocations.h"
#include "runtime/support/RangeMap.h"

#include <map>
#include <vector>

namespace umguard {

/// The caller serialises all use.
class SmallObjects {
public:
  explicit SmallObjects(Pager &Pages) : Pages(Pages) {}

  /// Takes charge of a new allocation, if it is small and attached globally.
  void add(const Allocation &New);
  /// For one that is freed, or attached to anything.
  void remove(const Allocation &A);
  /// For a context that ends.
  void removeAll(cu::Context Owner);
  bool contains(const Allocation &A) const { return Members.at(A.Pages.Begin); }

  /// Opens a member and its neighbours: more of them, the more faults their
  /// slab has had. Returns false if the kernel refuses.
  bool openAround(const Allocation &A, Address At, Access Wanted);
  /// Notes that a member has been opened alone.
  void opened(const Allocation &A) { markOpen(A.Pages); }
  bool anyOpen() const { return Open.boundaries(); }
  /// Hands all members to the GPU.
  void closeAll();

private:
  /// A region that is carved into allocations.
  struct Slab : Space {
    cu::Context Owner = nullptr;
    /// The bytes that a fault opens.
    std::uint64_t Block = 0;
    /// These count from the latest `closeAll`.
    unsigned Faults = 0;
    std::uint64_t BytesOpened = 0;

    Range blockFor(Address At);
    void endRound();
  };

  void markOpen(Range Part);

  Pager &Pages;
  std::map<const Region *, Slab> Slabs;
  /// The pages of the members, and those that no allocation has had yet.
  RangeMap<Slab *> Members;
  /// The part of those that `closeAll` has to visit.
  RangeMap<Slab *> Open;
};

} // namespace umguard

#endif
