// Runs the passes that move data, which share one view of where it is.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/Residency.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

void planHints(Plan &Out) {
  if (Out.Now.isTooLargeForHints()) {
    const EventGraph &Events = Out.Now.views().front().Events;
    for (const trace::Allocation &A : Events.facts().Allocations)
      if (A.Site)
        Out.refuse(Pass::Prefetch, Events.stack(*A.Site).front(),
                   "no hint for this memory",
                   "the program has too many calls to follow them all");
    return;
  }
  const PlatformView *Concurrent = Out.Now.concurrent();
  if (!Concurrent)
    return;
  Residency Where(Out.Now, Concurrent->Events);
  if (Out.runs(Pass::Advise))
    planAdvice(Out, Where);
  if (Out.runs(Pass::Discard))
    planDiscards(Out, Where);
  if (Out.runs(Pass::Prefetch)) {
    planPrefetches(Out, Where);
    planWindows(Out, Where);
  }
}

bool mayGetHintsOnceRepaired(const Snapshot &Now) {
  const PlatformView *Concurrent = Now.concurrent();
  if (!Concurrent || Now.isTooLargeForHints())
    return false;
  const Rejections None;
  Plan AsItIs(Now, None, 0);
  planHints(AsItIs);
  const Residency Where(Now, Concurrent->Events);
  return !AsItIs.Changes.empty() ||
         llvm::any_of(Where.demands(), [&](const Demand &D) {
           return D.ByHost && overlapsGpuWork(Where.events(), D);
         });
}

} // namespace umguard::rewrite
