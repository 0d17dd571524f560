#include "passes/analysis/threads/Interleavings.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

SyncPoint Interleavings::now(const State &S) {
  return {S.Now->Locks, Threads.current().Phase, Threads.current().Waits};
}

void Interleavings::announce(const ObjectAccess &Access, WorkTag Tag,
                             HandleId Stream, Confidence Unordered) const {
  Audience.announceGlobally(&Observer::onConcurrentAccess,
                            ConcurrentAccess{Access, Tag, Stream, Unordered});
}

void Interleavings::remember(std::vector<ThreadAccess> &Into,
                             const ThreadAccess &New) const {
  // `pair` tells apart only no wait, one wait, and several.
  auto KeyOf = [&](const ThreadAccess &One) {
    return std::tuple(One.Access.Object, One.Access.Attached, One.When.Phase,
                      std::min(One.When.Waits, 2U),
                      Stack.callPath(One.Access.At),
                      One.Access.Happens.certain());
  };
  if (llvm::none_of(Into, [&](const ThreadAccess &Old) {
        return KeyOf(Old) == KeyOf(New) && Old.When.Locks == New.When.Locks;
      }))
    Into.push_back(New);
}

void Interleavings::pair(const ThreadAccess &Made, ThreadId By,
                         ThreadId LauncherId, std::size_t Launch) {
  const ThreadInfo &Accessor = Threads[By];
  const ThreadInfo &Launcher = Threads[LauncherId];
  const ThreadLaunch &L = Launcher.Launches[Launch];
  const bool Teammates = Accessor.Team && Accessor.Team == Launcher.Team;
  if (By == LauncherId || (Teammates && Made.When.Phase != L.When.Phase) ||
      shareALock(Made.When.Locks, L.When.Locks))
    return;
  // A wait of the main thread counts only if the other thread existed by then.
  const unsigned WaitsBeforeAccess =
      Made.When.Waits -
      (By ? 0 : std::min(Made.When.Waits, Launcher.MainWaits));
  const bool WaitedToLaunch =
      L.When.Waits > (LauncherId ? 0 : Accessor.MainWaits);
  if (!WaitsBeforeAccess && !WaitedToLaunch)
    announce(Made.Access, L.Tag, L.Stream);
  else if (!WaitedToLaunch)
    Signalled.push_back(
        {Made.Access, WaitsBeforeAccess > 1, LauncherId, Launch});
  else if (WaitsBeforeAccess)
    announce(Made.Access, L.Tag, L.Stream, Confidence::may());
}

void Interleavings::noteAccess(const State &S, const ObjectAccess &Access) {
  const ThreadAccess Made{Access, now(S)};
  if (const std::optional<WorkTag> Inside = Stack.enclosing().HostFunction) {
    remember(ByHostFunction[*Inside], Made);
    return;
  }
  if (Threads.inTurn()) {
    Jobs.noteAccess(S, Access);
    return;
  }
  for (ThreadId Other : S.Now->Running)
    for (std::size_t I = 0; I < Threads[Other].Launches.size(); ++I)
      pair(Made, Threads.currentId(), Other, I);
  if (Threads.currentId())
    remember(Threads.current().Accesses, Made);
}

/// A pending host function was run where it was queued, but may really run
/// beside later work that is neither ahead of it nor behind it.
void Interleavings::pairWithHostFunctions(const State &S, WorkTag Tag,
                                          Stream On) {
  const std::vector<Work> &Pending = S.gpu().pending();
  for (const Work &Function : Pending)
    if (Function.Kind == WorkKind::HostFunction &&
        !Ownership::covers(On, Function) &&
        llvm::any_of(Pending, [&](const Work &W) {
          return W.Tag == Tag && W.On == On &&
                 !llvm::is_contained(W.AheadOf, Function.Tag);
        }))
      for (const ThreadAccess &Made : ByHostFunction[Function.Tag])
        announce(Made.Access, Tag, On.Id);
}

void Interleavings::noteLaunch(const State &S, WorkTag Tag, Stream On) {
  pairWithHostFunctions(S, Tag, On);
  if (Threads.inTurn()) {
    Jobs.noteLaunch(S, Tag, On.Id);
    return;
  }
  if (!Threads.hasCompany(S))
    return;
  ThreadInfo &Me = Threads.current();
  const SyncPoint Now = now(S);
  auto Known = llvm::find_if(Me.Launches, [&](const ThreadLaunch &L) {
    return L.Tag == Tag && L.Stream == On.Id && L.When == Now;
  });
  if (Known == Me.Launches.end())
    Known = Me.Launches.insert(Known, {Tag, On.Id, Now});
  Known->OutlivesSignals = true;
  Known->Signals = Me.Signals.size();
  if (Me.Notified.defined())
    Known->Notified = Me.Notified;
  for (ThreadId Other : S.Now->Running)
    for (const ThreadAccess &Made : Threads[Other].Accesses)
      pair(Made, Other, Threads.currentId(), Known - Me.Launches.begin());
}

void Interleavings::pairJobsWithProducer(const Value &Condition) {
  for (ThreadLaunch &L : Threads[0].Launches)
    if (L.Notified == Condition)
      for (const auto &[Access, When] : Jobs.accesses())
        if (!shareALock(When.Locks, L.When.Locks))
          announce(Access, L.Tag, L.Stream);
}

void Interleavings::endTurns() {
  for (ThreadLaunch &L : Threads[0].Launches)
    L.Notified = {};
  Threads[0].Notified = {};
}

void Interleavings::finish() {
  for (const SignalledPair &Pair : Signalled) {
    const ThreadInfo &Launcher = Threads[Pair.Launcher];
    const ThreadLaunch &L = Launcher.Launches[Pair.Launch];
    if (!Launcher.Signals.empty() &&
        (L.OutlivesSignals || (L.Recurs && Pair.Repeated)))
      announce(Pair.Access, L.Tag, L.Stream);
  }
}

} // namespace umguard
