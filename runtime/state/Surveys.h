// Each launch needs a walk from its pointers. A loop over a large structure
// would repeat the same long walk, so that is kept while it stays true.

#ifndef UMGUARD_RUNTIME_STATE_SURVEYS_H
#define UMGUARD_RUNTIME_STATE_SURVEYS_H

#include "runtime/state/KernelEffects.h"
#include "runtime/state/PointerWalk.h"

#include <deque>

namespace umguard {

/// What a walk with `Look::Never` has found.
struct Survey {
  struct Searched {
    Holder Of;
    HeldPointers *Held;
    /// What it had then.
    std::uint64_t Revision;
    SharedWords Possible;
  };

  std::vector<PointerArgument> Roots;
  std::vector<Searched> Holders;
  /// The first addresses of all the holders that were met, in order.
  std::vector<Address> Met;
  std::map<Range, PointerArgument> Pageable;
  KernelEffects Effects;
  std::size_t OnlyPossible = 0;
  bool Unread = false, Unsettled = false, MayDangle = false;
};

/// The caller serialises all use.
class Surveys {
public:
  Surveys(const Emulation &Target, Holders &All, PointerCache &Cache)
      : Target(Target), All(All), Cache(Cache) {}

  /// From those of the words that are searched.
  std::shared_ptr<const Survey> from(std::span<const PointerArgument> Words);
  /// The holder that starts here is about to be removed.
  void forget(Address Start);
  void clear() { Kept.clear(); }

private:
  bool stillHolds(const Survey &Old);

  const Emulation &Target;
  Holders &All;
  PointerCache &Cache;
  /// The latest comes last.
  std::deque<std::shared_ptr<const Survey>> Kept;
};

} // namespace umguard

#endif
