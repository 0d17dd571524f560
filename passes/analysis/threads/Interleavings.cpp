#include "passes/analysis/threads/Interleavings.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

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
  const auto Known = llvm::find_if(Into, [&](const ThreadAccess &Old) {
    return KeyOf(Old) == KeyOf(New) && Old.When.Locks == New.When.Locks;
  });
  if (Known == Into.end())
    return Into.push_back(New);
  widenOccasion(Known->Path, New.Path);
  Known->Posts = New.Posts;
}

void Interleavings::pair(const State &S, const ThreadAccess &Made, ThreadId By,
                         ThreadId LauncherId, std::size_t Launch) {
  const ThreadInfo &Accessor = Threads[By];
  const ThreadInfo &Launcher = Threads[LauncherId];
  const ThreadLaunch &L = Launcher.Launches[Launch];
  const bool Teammates =
      Accessor.Member.Team && Accessor.Member.Team == Launcher.Member.Team;
  if (By == LauncherId || (Teammates && Made.When.Phase != L.When.Phase) ||
      shareALock(Made.When.Locks, L.When.Locks))
    return;
  // A wait of the main thread counts only if the other thread existed by then.
  const unsigned WaitsBeforeAccess =
      Made.When.Waits -
      (By ? 0 : std::min(Made.When.Waits, Launcher.MainWaits));
  const bool WaitedToLaunch =
      L.When.Waits > (LauncherId ? 0 : Accessor.MainWaits);
  const bool IsAccessor = By == Threads.currentId();
  const bool ByLibrary = Accessor.IsLibrarys || Launcher.IsLibrarys;
  if (!ByLibrary && (WaitsBeforeAccess || WaitedToLaunch)) {
    const Digest Key(Stack.callPath(Made.Access.At), Made.Access.Object,
                     Made.Access.Happens.certain(), Made.Access.Attached.Owner,
                     Made.When.Heard, Made.Posts, By, LauncherId, Launch);
    const auto [Known, IsNew] =
        SignalledIndex.try_emplace(Key.key(), Signalled.size());
    if (IsNew)
      Signalled.push_back(
          {Made, By, LauncherId, Launch, WaitsBeforeAccess, WaitedToLaunch});
    widenOccasion(Signalled[Known->second].Made.Path, Made.Path);
    return;
  }
  const bool MayBeJoined =
      llvm::is_contained(S.Now->MayBeJoined, IsAccessor ? LauncherId : By);
  const Occasion &Earlier = IsAccessor ? L.Path : Made.Path;
  const Observers::Assuming Now(Audience, &S.Path);
  const Observers::Assuming Then(Audience, Earlier ? &*Earlier : nullptr);
  Audience.announceGlobally(
      &Observer::onConcurrentAccess,
      ConcurrentAccess{Made.Access, L.Tag, L.Stream,
                       Confidence::mustIf(!MayBeJoined && !ByLibrary),
                       ByLibrary ? ConcurrentAccess::MayShareThread
                                 : ConcurrentAccess::MayBeJoined});
}

void Interleavings::noteAccess(const State &S, const ObjectAccess &Access) {
  if (!Threads.hasCompany(S) && !Stack.enclosing().HostFunction)
    return;
  const ThreadInfo &Me = Threads.current();
  const ThreadAccess Made{Access, Threads.now(S), Threads.occasion(S),
                          Me.Posts.size(), Me.Member.GpuWaits.size()};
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
      pair(S, Made, Threads.currentId(), Other, I);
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
      pairWithHostFunction(Function.Tag, Tag, On);
}

void Interleavings::pairWithHostFunction(WorkTag Function, WorkTag Tag,
                                         Stream On, Confidence Unordered) {
  for (const ThreadAccess &Made : ByHostFunction[Function])
    announce(Made.Access, Tag, On.Id, Unordered);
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
  const SyncPoint Now = Threads.now(S);
  auto Known = llvm::find_if(Me.Launches, [&](const ThreadLaunch &L) {
    return L.Tag == Tag && L.Stream == On.Id && L.When == Now;
  });
  if (Known == Me.Launches.end())
    Known = Me.Launches.insert(
        Known, {.Tag = Tag, .Stream = On.Id, .When = Now, .Path = S.Path});
  widenOccasion(Known->Path, Threads.occasion(S));
  Known->FirstPostAfter = Me.Posts.size();
  Known->OutlivesSignals = true;
  Known->Signals = Me.Signals.size();
  if (Me.Notified.defined())
    Known->Notified = Me.Notified;
  for (ThreadId Other : S.Now->Running)
    for (const ThreadAccess &Made : Threads[Other].Accesses)
      pair(S, Made, Other, Threads.currentId(), Known - Me.Launches.begin());
}

void Interleavings::pairJobsWithProducer(const Value &Condition) {
  for (ThreadLaunch &L : Threads[0].Launches)
    if (L.Notified == Condition)
      for (const ThreadAccess &Made : Jobs.accesses())
        if (!shareALock(Made.When.Locks, L.When.Locks))
          announce(Made.Access, L.Tag, L.Stream);
}

void Interleavings::endTurns() {
  for (ThreadLaunch &L : Threads[0].Launches)
    L.Notified = {};
  Threads[0].Notified = {};
}

/// Threads may step a counter, and leave the signal to whichever comes last.
/// `Later` are the posts of one of them that would do.
bool Interleavings::mayLeaveSignalToLast(llvm::ArrayRef<SignalWait> Waits,
                                         llvm::ArrayRef<Post> Later) const {
  for (const Post &Own : Later)
    for (const ThreadInfo &Other : Threads.all()) {
      const auto Step =
          std::ranges::find(Other.Posts, Own.Channel, &Post::Channel);
      if (Own.Does == Post::Counts && Step != Other.Posts.end() &&
          Step->Does == Post::Counts &&
          proofOf(Waits, Other.Posts, Step - Other.Posts.begin() + 1) ==
              Proof::Reached)
        return true;
    }
  return false;
}

/// Whether the first `Heard` waits of one thread show that another has made its
/// post `From`, or a later one. Absent if a signal may have gone a way that is
/// not followed, such as through a third thread.
std::optional<Proof> Interleavings::proofFor(ThreadId Waiter, std::size_t Heard,
                                             ThreadId Sender,
                                             std::size_t From) const {
  llvm::ArrayRef<Post> Posts = Threads[Sender].Posts;
  // What the main thread did before the other existed was not meant for it.
  if (!Sender) {
    const std::size_t Old = std::min(From, Threads[Waiter].MainPosts);
    Posts = Posts.drop_front(Old);
    From -= Old;
  }
  auto Waits = llvm::ArrayRef(Threads[Waiter].Heard).take_front(Heard);
  if (!Waiter)
    Waits = Waits.drop_front(std::min(Heard, Threads[Sender].MainHeard));
  // Threads of an earlier batch have had waits of their own.
  std::vector<Post> Rivals;
  for (auto [Id, Other] : llvm::enumerate(Threads.all()))
    if (Id && Id != Waiter && Id != Sender &&
        Other.MainHeard == Threads[Sender].MainHeard)
      llvm::append_range(Rivals, Other.Posts);
  Proof Found = proofOf(Waits, Posts, From, Rivals);
  // A thread that waits was run before some of the others had counted.
  if (Waiter && Found != proofOf(Waits, Posts, From) && Found != Proof::Reached)
    Found = Proof::Ambiguous;
  if (Found < Proof::Ambiguous &&
      mayLeaveSignalToLast(Waits, Posts.drop_front(From)))
    Found = Proof::Ambiguous;
  auto IsFollowed = [&](const SignalWait &One) {
    bool HasSender = false;
    for (auto [Id, Other] : llvm::enumerate(Threads.all())) {
      if (Id == Waiter || proofOf(One, Other.Posts, 0) == Proof::Unrelated)
        continue;
      if (Id != Sender && Other.Waits)
        return false;
      HasSender = true;
    }
    return HasSender;
  };
  if (Found == Proof::Reached ||
      (!Waits.empty() && llvm::all_of(Waits, IsFollowed) &&
       llvm::all_of(Posts.drop_front(From),
                    [](const Post &One) { return One.Channel.defined(); })))
    return Found;
  return std::nullopt;
}

/// Absent if signals order the two.
std::optional<Confidence>
Interleavings::isUnordered(const SignalledPair &Pair) const {
  const ThreadInfo &Launcher = Threads[Pair.Launcher];
  const ThreadLaunch &L = Launcher.Launches[Pair.Launch];
  const std::optional<Proof> WorkFirst =
      Pair.WaitsBeforeAccess ? proofFor(Pair.Accessor, Pair.Made.When.Heard,
                                        Pair.Launcher, L.FirstPostAfter)
                             : Proof::Unrelated;
  const std::optional<Proof> AccessFirst =
      Pair.WaitedToLaunch ? proofFor(Pair.Launcher, L.When.Heard, Pair.Accessor,
                                     Pair.Made.Posts)
                          : Proof::Unrelated;
  if (WorkFirst && AccessFirst &&
      std::max(*WorkFirst, *AccessFirst) <= Proof::TooEarly)
    return Confidence();
  const bool Reached =
      WorkFirst == Proof::Reached || AccessFirst == Proof::Reached;
  if (Pair.WaitsBeforeAccess && Pair.WaitedToLaunch) {
    // Threads that signal each other in a loop need a proof for every round.
    auto Repeats = [&](ThreadId Sender, ThreadId Waiter) {
      return llvm::any_of(Threads[Sender].Posts, [&](const Post &One) {
        return One.InLongLoop &&
               (!One.Channel.defined() ||
                proofOf(Threads[Waiter].Heard, One, 0) != Proof::Unrelated);
      });
    };
    if (Reached && !Repeats(Pair.Accessor, Pair.Launcher) &&
        !Repeats(Pair.Launcher, Pair.Accessor))
      return std::nullopt;
    return Confidence::may();
  }
  // Whichever signal it waited for, the work outlives it, or comes again.
  if (Pair.WaitsBeforeAccess && !Launcher.Signals.empty() &&
      ((L.OutlivesSignals && !Reached) ||
       (L.Recurs && Pair.WaitsBeforeAccess > 1)))
    return Confidence();
  return Reached ? std::nullopt : std::optional(Confidence::may());
}

void Interleavings::finish() {
  for (const SignalledPair &Pair : Signalled) {
    const ThreadLaunch &L = Threads[Pair.Launcher].Launches[Pair.Launch];
    const Occasion &AccessPath = Pair.Made.Path;
    const Observers::Assuming Launched(Audience, L.Path ? &*L.Path : nullptr);
    const Observers::Assuming Made(Audience,
                                   AccessPath ? &*AccessPath : nullptr);
    if (const std::optional<Confidence> Unordered = isUnordered(Pair))
      announce(Pair.Made.Access, L.Tag, L.Stream, *Unordered);
  }
}

} // namespace umguard
