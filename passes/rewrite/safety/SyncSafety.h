// The proof that an inserted sync needs: nothing that it waits for can be
// waiting for the thread that calls it.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_SYNCSAFETY_H
#define UMGUARD_PASSES_REWRITE_SAFETY_SYNCSAFETY_H

#include "passes/rewrite/program/Violation.h"
#include "passes/rewrite/safety/Definitions.h"

namespace umguard::rewrite {

/// Finds the queued work that may not finish until the CPU does something: a
/// kernel that polls a flag, a wait on stream memory, or a host function that
/// blocks.
class DeadlockCheck {
public:
  DeadlockCheck(const Snapshot &Now, const EventGraph &Events);

  /// Why the `Sync` event might never return, or "".
  std::string whySyncMayHang(EventIndex Sync);
  /// Why every wait for this launch or copy might hang, or "".
  std::string whyWorkMayStall(EventIndex Work);

private:
  std::string whyBlocked(EventIndex From);
  std::string whyWaitsForCpu(const Event &Work, const Event &Waiter);
  std::string whyHostFunctionBlocks(const Event &Work, const Event &Waiter);
  bool mayHideSpin(const Event &Kernel);
  bool mayDelay(const Event &Work, const Event &Waiter);
  bool anyCall(llvm::function_ref<bool(const Call &)> Test);
  /// Parses the whole project, so it is put off until it is needed.
  const Definitions &code();

  const Snapshot &Now;
  const EventGraph &Events;
  /// One launch or host function for each site and stream.
  std::vector<const Event *> Queued;
  std::optional<Definitions> Code;
  /// By the kernel's name, and whether its footprint is complete.
  std::map<std::pair<std::string, bool>, bool> HidesSpin;
};

/// Why another thread may launch between any sync and the access, or "".
std::string whyLaunchMayIntervene(const Snapshot &Now, const EventGraph &Events,
                                  const Violation &V);

} // namespace umguard::rewrite

#endif
