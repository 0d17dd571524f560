// The proof that an inserted sync needs: nothing that it waits for can be
// waiting for the thread that calls it.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_SYNCSAFETY_H
#define UMGUARD_PASSES_REWRITE_SAFETY_SYNCSAFETY_H

#include "passes/rewrite/program/Violation.h"
#include "passes/rewrite/safety/Stalls.h"

namespace umguard::rewrite {

/// Finds out whether work that stalls may be pending, and in the way of a wait.
class DeadlockCheck {
public:
  DeadlockCheck(const Snapshot &Now, const EventGraph &Events);

  /// Why the `Sync` event might never return, or "".
  std::string whySyncMayHang(EventIndex Sync);
  /// Why every wait for this launch or copy might hang, or "".
  std::string whyWorkMayStall(EventIndex Work);
  /// Whether there is any such work, or a host function.
  bool mayAnyWorkStall() {
    return !Suspects.empty() || Code.mayOtherBuildStall();
  }

private:
  /// Work that stalls for that reason, or a host function that may need a lock.
  struct Suspect {
    const Event *Work;
    std::string Why;
  };

  std::string whyBlocked(EventIndex From);
  bool mayDelay(const Event &Work, const Event &Waiter);

  const EventGraph &Events;
  Stalls Code;
  /// One for each site and stream.
  std::vector<Suspect> Suspects;
};

/// Why another thread may launch between any sync and the access, or "".
std::string whyLaunchMayIntervene(const Snapshot &Now, const EventGraph &Events,
                                  const Violation &V);

} // namespace umguard::rewrite

#endif
