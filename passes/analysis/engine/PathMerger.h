// Decides which paths stay apart, and joins the others.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_PATHMERGER_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_PATHMERGER_H

#include "passes/analysis/domain/Join.h"
#include "passes/analysis/events/Observer.h"
#include "passes/analysis/events/Target.h"

namespace umguard {

class PathMerger {
public:
  PathMerger(const Target &On, Memory &Mem, const Observers &Audience)
      : Machine(On), Mem(Mem), Audience(Audience) {}

  /// The index in `Kept` of the state that `New` should merge into, or the size
  /// of `Kept` if it should stay apart.
  std::size_t choosePartner(llvm::ArrayRef<const State *> Kept,
                            const State &New) const;
  /// Makes `Into` cover `Other` too, and tells the observers.
  Join join(State &Into, const State &Other, Join::Mode How = Join::Merge,
            LoopSummary Loop = {}) const;
  /// Adds `New` to `Into`, merging where that loses little.
  void add(Outcomes &Into, Outcome New) const;

private:
  const Target &Machine;
  Memory &Mem;
  const Observers &Audience;
};

} // namespace umguard

#endif
