// Tells which queued work may not finish until the CPU does something: a kernel
// that polls a flag, a wait on stream memory, or a host function that blocks.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_STALLS_H
#define UMGUARD_PASSES_REWRITE_SAFETY_STALLS_H

#include "passes/rewrite/safety/Definitions.h"

namespace umguard::rewrite {

class Stalls {
public:
  Stalls(const Snapshot &Now, const EventGraph &Events);

  /// Why the launch, copy or host function may be waiting for the CPU, or "".
  std::string whyWaitsForCpu(const Event &Work);
  /// Whether the host function may need a lock that is held at the sync.
  bool mayNeedLock(const Event &Work, const Event &Sync);
  /// Whether code that this build leaves out may queue such work.
  bool mayOtherBuildStall();

  /// Whether the program has such a call anywhere.
  bool anyCall(llvm::function_ref<bool(const Call &)> Test);

private:
  bool mayHideSpin(const Event &Kernel);
  bool hasUncompiledSpin(Definition D);
  bool mayBlock(const Function &In);
  /// The functions that a call which queues one names. Absent if that is one
  /// without a body, and empty if it may be any.
  std::optional<std::vector<const Function *>> callbacksOf(const Event &Work);
  bool findStallOfOtherBuild();
  /// Parses the whole project, so it is put off until it is needed.
  const Definitions &code();

  const Snapshot &Now;
  const EventGraph &Events;
  std::optional<Definitions> Code;
  /// The kernels with code out of view whose memory the CPU sets meanwhile.
  std::set<SiteIndex> Signalled;
  /// By the kernel's name, and whether its footprint is complete.
  std::map<std::pair<std::string, bool>, bool> HidesSpin;
  std::optional<bool> OtherBuild;
};

} // namespace umguard::rewrite

#endif
