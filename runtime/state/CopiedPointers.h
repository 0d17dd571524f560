// Pointers to managed memory that the program has copied to the GPU, as with
//
//   cudaMemcpyToSymbol(Table, &Values, sizeof Values);
//
// No launch's arguments show them, so any kernel may use them.

#ifndef UMGUARD_RUNTIME_STATE_COPIEDPOINTERS_H
#define UMGUARD_RUNTIME_STATE_COPIEDPOINTERS_H

#include "runtime/state/Allocations.h"
#include "runtime/state/Schedule.h"

#include <map>
#include <span>
#include <vector>

namespace umguard {

/// The caller serialises all use.
class CopiedPointers {
public:
  struct Slot {
    std::uint64_t Offset;
    Address Value;
  };

  /// The words of the program's buffer that may point to managed memory. This
  /// needs no lock, and must not hold the runtime's.
  static std::vector<Slot> findIn(Range Source);

  /// A copy or a memset has replaced the bytes `To` with these words.
  void overwrite(Range To, std::span<const Slot> Slots,
                 AllocationTable &Memory);
  void freed(const Allocation &A);

  /// The launch's arguments and, if it runs kernels, the copied pointers.
  std::vector<PointerArgument> givenTo(const LaunchSite &Site) const;
  /// Whether some were too many to keep.
  bool overflowed() const { return Overflowed; }

private:
  /// By the address at which the GPU has them.
  std::map<Address, Address> Values;
  bool Overflowed = false;
};

} // namespace umguard

#endif
