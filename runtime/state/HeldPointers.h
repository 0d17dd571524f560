// What is known of the pointers in one holder: those that it had when it was
// last read, those that kernels may have added, and those that it has lost.

#ifndef UMGUARD_RUNTIME_STATE_HELDPOINTERS_H
#define UMGUARD_RUNTIME_STATE_HELDPOINTERS_H

#include "runtime/state/Holders.h"

#include <map>
#include <memory>
#include <vector>

namespace umguard {

/// Work by its tag and its stream.
using Writer = std::pair<WorkTag, HandleId>;
using SharedWords = std::shared_ptr<const std::vector<PointerArgument>>;

/// With more pointers that a holder may have or have had, reading is cheaper.
inline constexpr std::size_t MostPossible = 256;

/// Times are launch counts. A copy has that of the launch after it.
struct HeldPointers {
  enum class Copy : std::uint8_t {
    Landed,
    /// No launch that reaches the holder has been queued behind it yet.
    Queued,
    /// Likewise, and it may not even be queued itself.
    Coming,
    /// It has landed when the `Writers` have ended.
    AheadOfWriters,
  };

  /// By the address at which each is stored.
  std::map<Address, Address> Pointers;
  /// Goes up whenever those change.
  std::uint64_t Revision = 0;
  /// What kernels may have stored since. Null if none may have changed it.
  SharedWords Possible;
  std::vector<Writer> Writers;
  Copy Latest = Copy::Landed;
  /// `Pointers` must be read anew.
  bool Outdated = false;
  /// Likewise, but only for a kernel that is known to use pointers from here:
  /// another has copied bytes into it that are numbers by their type.
  bool GotNumbers = false;
  /// It may have got pointers that are in neither list.
  bool Unseen = false;
  /// `Pointers` leaves out some that lead where a neighbour does.
  bool Thinned = false;
  /// The cache's era and the time when it was last read.
  std::uint64_t Era = 0, Launch = 0;

  /// The latest write by the GPU, and the latest copy from the host.
  std::uint64_t LastWrite = 0, LastCopy = 0;
  /// Work from before this time may have met contents that are gone.
  std::uint64_t LastErasure = 0;
  /// Work from before these times may have met pointers that were never seen.
  /// The first is set if a later reading differs, and the second in any case.
  std::uint64_t LastLoss = 0, LastBlindLoss = 0;
  /// Pointers that work from before these times may have met: those that copies
  /// from the host have replaced, and those that a kernel may have stored and
  /// another erased.
  std::map<Address, std::uint64_t> Former, Fleeting;

  bool awaitsLaunch() const {
    return Latest == Copy::Queued || Latest == Copy::Coming;
  }
  /// Replaces the pointers that `Part` holds with those in `Data`. Returns
  /// whether they differ.
  bool scan(Range Part, const char *Data, Holders &Targets);
  /// Likewise for a copy from the host, which remembers the old ones.
  void replace(Range Part, const char *Data, std::uint64_t Time,
               Holders &Targets);
  /// Work from before `Time` may meet the contents that are now overwritten.
  void overwrite(std::uint64_t Time) {
    LastErasure = std::max(LastErasure, Time);
    LastBlindLoss = Unseen ? LastErasure : LastBlindLoss;
  }
  /// Follows a reading, which has shown which of the `Possible` are there.
  void noteFleeting(Holders &Targets);
};

} // namespace umguard

#endif
