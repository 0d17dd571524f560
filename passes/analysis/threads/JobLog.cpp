#include "passes/analysis/threads/JobLog.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

void JobLog::noteLock() {
  const ContextId Place = Stack.callPath(Stack.here());
  if (This.Fetch.value_or(Place) != Place)
    return;
  This.Fetch = Place;
  // All later jobs count as one.
  if (Steps.exceeds(Limit::Jobs, ++This.Job))
    This.Job = most(Limit::Jobs) + 1;
  else
    This.ForksAtFetch = Counts.Forks;
}

void JobLog::noteUnlock(const State &S, std::uint64_t Lock) {
  // The queue surely held the job only if taking it was no matter of chance.
  if (const auto Before = std::exchange(This.ForksAtFetch, {}))
    This.Unordered &= Confidence::mustIf(*Before == Counts.Forks &&
                                         !Stack.enclosing().InLoopSummary);
  for (ThreadLaunch &L : This.Launches)
    if (llvm::any_of(S.gpu().pending(), [&](const Work &W) {
          return W.Tag == L.Tag && W.IsPending.must();
        }))
      llvm::erase(L.When.Locks, Lock);
}

void JobLog::noteAccess(const State &S, const ObjectAccess &Access) {
  // Each worker has a stream of its own, which one turn cannot show.
  if (Access.Attached.Kind != AttachKind::Global)
    return;
  const SyncPoint Now{S.Now->Locks, This.Job};
  if (llvm::none_of(This.Accesses, [&](const ThreadAccess &Old) {
        return Old.Access.At == Access.At && Old.When == Now;
      }))
    This.Accesses.push_back({Access, Now});
}

void JobLog::noteLaunch(const State &S, WorkTag Tag, HandleId Stream) {
  const SyncPoint Now{S.Now->Locks, This.Job};
  if (llvm::none_of(This.Launches, [&](const ThreadLaunch &Old) {
        return Old.Tag == Tag && Old.Stream == Stream && Old.When == Now;
      }))
    This.Launches.push_back({Tag, Stream, Now});
}

void JobLog::announcePairs(const Observers &Audience) const {
  for (const ThreadAccess &Made : This.Accesses) {
    ObjectAccess Access = Made.Access;
    const SyncPoint &When = Made.When;
    const Confidence Happens = Access.Happens & This.Unordered;
    for (const ThreadLaunch &L : This.Launches) {
      if (L.When.Phase == When.Phase || shareALock(When.Locks, L.When.Locks))
        continue;
      Access.Happens =
          Happens & Confidence::mustIf(std::max(L.When.Phase, When.Phase) <=
                                       most(Limit::Jobs));
      Audience.announceGlobally(&Observer::onConcurrentAccess,
                                ConcurrentAccess{Access, L.Tag, L.Stream, {}});
    }
  }
}

} // namespace umguard
