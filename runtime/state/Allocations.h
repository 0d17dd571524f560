// The program's managed allocations, live and recently freed.

#ifndef UMGUARD_RUNTIME_STATE_ALLOCATIONS_H
#define UMGUARD_RUNTIME_STATE_ALLOCATIONS_H

#include "common/ownership/Ownership.h"
#include "runtime/backing/Pager.h"
#include "runtime/stacks/Stack.h"

#include <deque>
#include <map>
#include <set>

namespace umguard {

/// What the program did with an allocation.
struct AllocationInfo {
  ManagedMemory Memory;
  /// What the program asked for, at the start of the allocation's pages.
  Range Bytes;
  Placement Where;
  CallSite Allocated;
  /// The latest attach, if any.
  CallSite Attached;
  CallSite Freed;
};

struct Allocation : AllocationInfo, Extent {
  /// Copies in progress that the model does not count as pending.
  unsigned Busy = 0;

  /// How many more of the CPU's reads are expected to be followed by a write.
  unsigned RewritesExpected = 0;

  /// The stream under which the table lists it as open.
  std::optional<HandleId> ListedUnder;
};

/// The caller serialises all use.
class AllocationTable {
public:
  /// Lists what any stream's work might have to close.
  static constexpr HandleId AnyStream = 0;

  Allocation &add(Space Pages, std::uint64_t Bytes, const Placement &Where,
                  CallSite Allocated);

  /// The allocation, live or freed, whose pages hold `At`.
  Allocation *find(Address At);
  /// Likewise, for a pointer that may be just past the end.
  Allocation *findPointee(Address Pointer);

  std::vector<Allocation *> live();
  bool anyLive() const { return LiveCount > 0; }
  std::uint64_t liveBytes(int Device) { return LiveBytes[Device]; }

  void markFreed(Allocation &A, CallSite By);
  /// Keeps a freed allocation's addresses out of use for a while. Returns those
  /// that have waited long enough, which the table then forgets.
  std::vector<Allocation> quarantine(Allocation &A);
  /// Whether any freed allocation has left the quarantine.
  bool hasForgotten() const { return Forgot; }
  Allocation extract(Allocation &A);

  /// An allocation that the GPU does not own yet is listed under the stream
  /// whose work would take it. So a launch visits none but those.
  void list(Allocation &A, HandleId Under = AnyStream);
  void unlist(Allocation &A);
  /// Unlists them and appends them to `Out`.
  void takeListed(HandleId Under, std::vector<Allocation *> &Out);

private:
  /// By their first address.
  std::map<Address, Allocation> All;
  std::set<std::pair<HandleId, Allocation *>> Listed;
  std::deque<Allocation *> Quarantined;
  /// Memory, and mere addresses, that the quarantine holds.
  std::uint64_t QuarantinedMemory = 0;
  std::uint64_t QuarantinedAddresses = 0;
  std::map<int, std::uint64_t> LiveBytes;
  std::size_t LiveCount = 0;
  MemoryId LastId = 0;
  bool Forgot = false;
};

} // namespace umguard

#endif
