#include "passes/analysis/Pools.h"

#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

void JobLog::noteLock(Machine &M) {
  const ContextId Place = M.Stack.callPath(M.Stack.here());
  if (Fetch.value_or(Place) != Place)
    return;
  Fetch = Place;
  if (++Job <= MaxJobs)
    ForksAtFetch = M.Forks;
}

void JobLog::noteUnlock(Machine &M, const State &S, std::uint64_t Lock) {
  if (const auto Before = std::exchange(ForksAtFetch, {}))
    Sure &= *Before == M.Forks && !M.Summarizing;
  for (Launch &L : Launches)
    if (llvm::any_of(S.gpu().pending(), [&](const Work &W) {
          return W.Tag == L.Tag && W.IsPending.must();
        }))
      llvm::erase(L.Locks, Lock);
}

void JobLog::noteAccess(const Touch &T) {
  // Each worker has a stream of its own, which one turn cannot show.
  if (Job > MaxJobs || T.Attached.Kind != AttachKind::Global ||
      llvm::any_of(Touches, [&](const Touch &Old) {
        return Old.At == T.At && Old.Phase == Job && Old.Locks == T.Locks;
      }))
    return;
  Touches.emplace_back(T).Phase = Job;
}

void JobLog::noteLaunch(const State &S, WorkTag Tag, HandleId Stream) {
  if (const Launch New{Tag, Stream, S.Now->Locks, Job};
      Job <= MaxJobs && !llvm::is_contained(Launches, New))
    Launches.push_back(New);
}

void JobLog::check(Machine &M) const {
  for (Touch T : Touches) {
    T.Certain &= Sure;
    for (const Launch &L : Launches)
      if (L.Job != T.Phase && !shareALock(T.Locks, L.Locks))
        checkConcurrent(M, T, L.Tag, L.Stream);
  }
}

} // namespace umguard
