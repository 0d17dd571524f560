// Whether a launch really goes through a pointer that it has. A rule asks when
// it would otherwise report, so the answer may take a while.

#ifndef UMGUARD_RUNTIME_RULES_POINTERUSES_H
#define UMGUARD_RUNTIME_RULES_POINTERUSES_H

#include "runtime/ptx/Uses.h"
#include "runtime/state/State.h"

#include <map>

namespace umguard {

/// Needs the runtime's lock.
class PointerUses {
public:
  explicit PointerUses(State &Now) : Now(Now) {}

  /// Whether the latest work from `Site` touches `A`, to which `Word` points.
  ptx::Use of(const LaunchSite &Site, const PointerArgument &Word,
              const Allocation &A) {
    return of(Site, Word, {pointersTo(A), A.Pages});
  }
  ptx::Use of(const LaunchSite &Site, const PointerArgument &Word,
              ptx::Target Asked);

  /// One just past the end counts, as it does for `pointee`.
  static Range pointersTo(const Allocation &A) {
    return Range::sized(A.Bytes.Begin,
                        std::min(A.Bytes.size() + 1, A.Pages.size()));
  }

private:
  struct Remembered {
    KernelLaunch Launch;
    Range Pointers, Bytes;
    ptx::Use Verdict = ptx::Use::Maybe;
  };

  ptx::Use judge(const LaunchSite &Site, const KernelLaunch &Launch,
                 const ptx::Target &Asked);

  State &Now;
  /// The latest verdicts that hold whatever memory does, by kernel and by
  /// whether the pointer is a stored one.
  std::map<std::pair<const Kernel *, bool>, std::vector<Remembered>> Known;
  /// How often each site has left a question open.
  std::map<WorkTag, unsigned> LeftOpen;
  /// What all questions of the run may take beyond their own allowance.
  std::int64_t SpareSteps = 1 << 26;
};

} // namespace umguard

#endif
