#include "passes/analysis/Threads.h"

#include "passes/analysis/Calls.h"
#include "passes/analysis/Join.h"
#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {
namespace {

template <typename Set, typename Item> void insertSorted(Set &Into, Item New) {
  auto *At = llvm::lower_bound(Into, New);
  if (At == Into.end() || *At != New)
    Into.insert(At, New);
}

/// Mutexes that cannot be told apart count as one, which errs towards silence.
std::uint64_t lockName(const State &S, const Value &Mutex) {
  const llvm::SmallVector<Value, 4> Possible = S.Path.alternatives(Mutex);
  if (Possible.empty() || !Possible.front().isAddress())
    return 0;
  return Digest(Possible.front().Base,
                Possible.front().Symbol ? 0 : Possible.front().Offset)
      .key();
}

/// Checks an access against the launch of another thread, unless something
/// orders them.
void meet(Machine &M, const Touch &T, ThreadId ToucherId, ThreadId LauncherId,
          std::size_t Index) {
  const ThreadInfo &Toucher = M.Threads.Infos[ToucherId];
  const ThreadInfo &Launcher = M.Threads.Infos[LauncherId];
  const ThreadLaunch &L = Launcher.Launches[Index];
  const bool Teammates = Toucher.Team && Toucher.Team == Launcher.Team;
  if (ToucherId == LauncherId || (Teammates && T.Phase != L.Phase) ||
      shareALock(T.Locks, L.Locks))
    return;
  const unsigned TouchWaits =
      T.Waits - (ToucherId ? 0 : std::min(T.Waits, Launcher.MainWaits));
  const bool LaunchWaited = L.Waits > (LauncherId ? 0 : Toucher.MainWaits);
  const bool Owned =
      T.Attached.Kind == AttachKind::Global || T.Attached.Owner == L.Stream;
  if (!TouchWaits && !LaunchWaited)
    checkConcurrent(M, T, L.Tag, L.Stream);
  else if (!LaunchWaited)
    M.Threads.Signalled.push_back({T, TouchWaits > 1, LauncherId, Index});
  else if (TouchWaits && Owned && !M.platform().ConcurrentAccess)
    M.Log.suspect(
        Rule::HostAccessWhileGpuActive, T.At,
        "this thread and one that launches " +
            quoted(M.Works[L.Tag].What.Name) +
            " both wait for signals, and their protocol is not followed");
}

void remember(Machine &M, std::vector<Touch> &Into, const Touch &T) {
  const bool Known = llvm::any_of(Into, [&](const Touch &Old) {
    return Old.Object == T.Object && Old.Attached == T.Attached &&
           Old.Phase == T.Phase &&
           std::min(Old.Waits, 2U) == std::min(T.Waits, 2U) &&
           Old.Locks == T.Locks &&
           M.Stack.callPath(Old.At) == M.Stack.callPath(T.At);
  });
  if (!Known)
    Into.push_back(T);
}

void doubtOthers(Machine &M, State &S) {
  const auto &Own = M.Threads.current().Launches;
  if (!S.gpu().pending().empty())
    S.editGpu().doubt([&](const Work &W) {
      return llvm::none_of(
          Own, [&](const ThreadLaunch &L) { return L.Tag == W.Tag; });
    });
}

} // namespace

ThreadId newThread(Machine &M) {
  auto [Known, Added] =
      M.Threads.Started.try_emplace(M.Stack.here(), M.Threads.Infos.size());
  if (Added)
    M.Threads.Infos.emplace_back();
  return Known->second;
}

Value threadHandle(Machine &M, ThreadId Thread) {
  const ObjectId Handle =
      M.Mem.name(Digest(&M.Threads, Thread), {.Kind = ObjectKind::Handle});
  M.Threads.Handles[Handle] = Thread;
  return Value::address(Handle);
}

Outcomes runThread(Machine &M, State S, ThreadId Thread, const Value &Function,
                   llvm::ArrayRef<Value> Arguments) {
  const State Parent = S;
  const Value DeviceSlot = M.Mem.slot(Slot::CurrentDevice);
  ThreadInfo &Info = M.Threads.Infos[Thread];
  Info.Phase = 0;
  Info.Function = Function;
  Info.Arguments.assign(Arguments.begin(), Arguments.end());
  Info.MainWaits = M.Threads.Infos.front().Waits;
  Activity &Start = S.Now.edit();
  Info.ParentLocks = std::exchange(Start.Locks, {});
  Start.LastError = Start.Handling = 0;
  // The first thread of an OpenMP team is the one that starts it.
  if (!Info.Team || Info.Member)
    M.Mem.store(S, DeviceSlot, Value::constant(0));

  Outcomes Ends;
  {
    const llvm::SaveAndRestore<ThreadId> Switch(M.Threads.Current, Thread);
    const CallStack::Scope Inside(M.Stack, CallStack::ThreadStart);
    Ends = call(M, std::move(S), Function, Arguments);
  }
  // The handle of a worker that has ended holds a mark, so it gets no more
  // turns.
  if (M.Threads.Worker != ThreadTable::Turn::None)
    for (Outcome &End : Ends)
      M.Mem.store(End.After, threadHandle(M, Thread), Value::constant(1));
  llvm::append_range(Ends, std::exchange(Info.Exited, {}));
  // A worker has had nothing to do yet, so it is still at its first wait.
  if (std::optional<State> Idle = std::exchange(Info.FirstWait, {});
      Idle && Info.isWorker())
    Ends = {{std::move(*Idle), {}}};
  llvm::erase_if(Ends, [&](Outcome &End) {
    if (End.Threw)
      M.Hints.terminate(End.After, /*Failure=*/true);
    return End.Threw;
  });
  // The parent goes on even if the thread never ends.
  if (Ends.empty())
    Ends.push_back({Parent, {}});

  Outcomes Result;
  for (Outcome &End : Ends) {
    Activity &Now = End.After.Now.edit();
    Now.Locks = Parent.Now->Locks;
    Now.LastError = Parent.Now->LastError;
    Now.Handling = Parent.Now->Handling;
    insertSorted(Now.Running, Thread);
    M.Mem.store(End.After, DeviceSlot, M.Mem.load(Parent, DeviceSlot));
    addOutcome(M, Result, std::move(End));
  }
  return Result;
}

void noteConditionWait(Machine &M, const State &S, const Value &Condition) {
  ThreadInfo &Me = M.Threads.current();
  if (!M.Threads.Current || M.Threads.Worker != ThreadTable::Turn::None)
    return;
  insertSorted(Me.WaitSites, M.Stack.callPath(M.Stack.here()));
  Me.Condition = Condition;
  if (!Me.FirstWait)
    Me.FirstWait = S;
}

Outcomes runWorkers(Machine &M, State S) {
  const llvm::SmallVector<ThreadId, 4> Running = S.Now->Running;
  Outcomes States;
  States.push_back({std::move(S), {}});
  for (ThreadId Thread : Running) {
    if (M.Threads.Current || !M.Threads.Infos[Thread].isWorker())
      continue;
    const ThreadInfo Before = M.Threads.Infos[Thread];
    const bool InPool = llvm::any_of(Running, [&](ThreadId Other) {
      return Other != Thread &&
             M.Threads.Infos[Other].Condition == Before.Condition;
    });
    Outcomes Next;
    for (Outcome &Start : States) {
      if (M.Mem.load(Start.After, threadHandle(M, Thread)).defined()) {
        addOutcome(M, Next, std::move(Start));
        continue;
      }
      const llvm::SaveAndRestore<ThreadTable::Turn> Turn(
          M.Threads.Worker, ThreadTable::Turn::Starting);
      for (Outcome &End : runThread(M, std::move(Start.After), Thread,
                                    Before.Function, Before.Arguments))
        addOutcome(M, Next, {std::move(End.After), {}});
      if (const JobLog Jobs = std::exchange(M.Threads.Jobs, {});
          InPool && !M.platform().ConcurrentAccess)
        Jobs.check(M);
    }
    // This turn ran alone, and says nothing of what runs beside other threads.
    M.Threads.Infos[Thread] = Before;
    States = std::move(Next);
  }
  return States;
}

void joinThreads(Machine &M, State &S, const Value &Handle) {
  for (const Value &One : S.Path.alternatives(Handle)) {
    if (One.isNull())
      continue;
    const ThreadId Thread = M.Threads.Handles.lookup(One.Base);
    llvm::erase_if(S.Now.edit().Running, [&](ThreadId Running) {
      const bool Joins = !Thread || Running == Thread;
      if (Joins)
        M.Threads.Joined.push_back(Running);
      return Joins;
    });
  }
}

Outcomes runHostFunction(Machine &M, State S, WorkTag Tag,
                         const Value &Function,
                         llvm::ArrayRef<Value> Arguments) {
  const Shared<Activity> Outside = S.Now;
  const State Before = S;
  Activity &Inside = S.Now.edit();
  Inside.Gpu = Inside.Gpu.insideHostFunction(Tag);
  Inside.Locks.clear();
  Inside.NearMisses.clear();

  const llvm::SaveAndRestore<std::optional<WorkTag>> Switch(
      M.Threads.HostFunction, Tag);
  const CallStack::Scope Entry(M.Stack, CallStack::ThreadStart);
  Outcomes Result;
  for (Outcome &End : call(M, std::move(S), Function, Arguments)) {
    End.After.Now = Outside;
    addOutcome(M, Result, {std::move(End.After), Value::constant(0)});
  }
  if (Result.empty())
    Result.push_back({Before, Value::constant(0)});
  return Result;
}

bool shareALock(const LockSet &A, const LockSet &B) {
  return llvm::any_of(
      A, [&](std::uint64_t Lock) { return llvm::is_contained(B, Lock); });
}

void lock(Machine &M, State &S, const Value &Mutex) {
  const std::uint64_t Name = lockName(S, Mutex);
  insertSorted(S.Now.edit().Locks, Name);
  if (M.Threads.Worker != ThreadTable::Turn::None) {
    M.Threads.Worker = ThreadTable::Turn::Serving;
    M.Threads.Jobs.noteLock(M);
    return;
  }
  // The parent may well wait for its work before it lets go.
  if (llvm::is_contained(M.Threads.current().ParentLocks, Name))
    doubtOthers(M, S);
}

void unlock(Machine &M, State &S, const Value &Mutex) {
  const std::uint64_t Name = lockName(S, Mutex);
  llvm::erase(S.Now.edit().Locks, Name);
  if (M.Threads.Worker != ThreadTable::Turn::None) {
    M.Threads.Jobs.noteUnlock(M, S, Name);
    return;
  }
  for (const Work &W : S.gpu().pending()) {
    if (W.Kind != WorkKind::Active || !W.IsPending.must())
      continue;
    for (ThreadLaunch &L : M.Threads.current().Launches)
      if (L.Tag == W.Tag)
        llvm::erase(L.Locks, Name);
    if (M.Works[W.Tag].Thread == M.Threads.Current)
      shareLaunch(M, S, W.Tag, W.On);
  }
}

void barrier(Machine &M, State &S) {
  ThreadInfo &Me = M.Threads.current();
  if (!Me.Team)
    return;
  const unsigned Passed = Me.Phase++;
  if (Me.Member == 0) {
    Me.IdleAtBarrier.resize(Me.Phase);
    Me.IdleAtBarrier[Passed] = S.gpu().pending().empty();
    return;
  }
  // The first thread, which ran before, may have waited on behalf of all.
  for (const ThreadInfo &First : M.Threads.Infos)
    if (First.Team == Me.Team && First.Member == 0 &&
        (Passed >= First.IdleAtBarrier.size() || First.IdleAtBarrier[Passed]))
      S.editGpu().assumeComplete([](const Work &) { return true; });
}

void sendSignal(Machine &M, const State &S, const Value &Through) {
  ThreadInfo &Me = M.Threads.current();
  if (M.Threads.Worker != ThreadTable::Turn::None && Through == Me.Condition)
    M.Threads.Jobs.noteFeeding();
  if (M.Threads.HostFunction || (!M.Threads.Current && S.Now->Running.empty()))
    return;
  const ContextId Place = M.Stack.callPath(M.Stack.here());
  for (ThreadLaunch &L : Me.Launches) {
    L.OutlivesSignals = llvm::any_of(S.gpu().pending(), [&](const Work &W) {
      return W.Tag == L.Tag && W.IsPending.must();
    });
    L.Recurs |= L.Signals == Me.Signals.size() && !Me.Signals.empty() &&
                Me.Signals.back() == Place;
  }
  Me.Signals.push_back(Place);
}

void receiveSignal(Machine &M, State &S) {
  if (M.Threads.HostFunction || M.Threads.Worker != ThreadTable::Turn::None)
    return;
  bool FromHostFunction = false;
  for (const Work &W : std::vector<Work>(S.gpu().pending()))
    if (W.Kind == WorkKind::HostFunction) {
      S.editGpu().completeHostFunction(W.Tag);
      FromHostFunction = true;
    }
  if (FromHostFunction && llvm::all_of(S.Now->Running, [&](ThreadId T) {
        return M.Threads.Infos[T].Signals.empty();
      }))
    return;
  ++M.Threads.current().Waits;
  // Whoever signals may have waited for the GPU first.
  if (M.Threads.Current)
    doubtOthers(M, S);
}

void checkSignalled(Machine &M) {
  for (const SignalledPair &Pair : M.Threads.Signalled) {
    const ThreadInfo &Launcher = M.Threads.Infos[Pair.Launcher];
    const ThreadLaunch &L = Launcher.Launches[Pair.Launch];
    if (!Launcher.Signals.empty() &&
        (L.OutlivesSignals || (L.Recurs && Pair.Repeated)))
      checkConcurrent(M, Pair.Access, L.Tag, L.Stream);
  }
}

void shareAccess(Machine &M, const State &S, Touch &T) {
  ThreadInfo &Me = M.Threads.current();
  T.Locks = S.Now->Locks;
  T.Phase = Me.Phase;
  T.Waits = Me.Waits;
  if (M.Threads.HostFunction) {
    remember(M, M.Threads.HostFunctionTouches[*M.Threads.HostFunction], T);
    return;
  }
  if (M.Threads.Worker != ThreadTable::Turn::None) {
    M.Threads.Jobs.noteAccess(T);
    return;
  }
  for (ThreadId Other : S.Now->Running)
    for (std::size_t I = 0; I < M.Threads.Infos[Other].Launches.size(); ++I)
      meet(M, T, M.Threads.Current, Other, I);
  if (M.Threads.Current)
    remember(M, Me.Touches, T);
}

void shareLaunch(Machine &M, const State &S, WorkTag Tag, Stream On) {
  const std::vector<Work> &Pending = S.gpu().pending();
  for (const Work &Function : Pending)
    if (Function.Kind == WorkKind::HostFunction &&
        !Ownership::covers(On, Function) &&
        llvm::any_of(Pending, [&](const Work &W) {
          return W.Tag == Tag && W.On == On &&
                 !llvm::is_contained(W.AheadOf, Function.Tag);
        }))
      for (const Touch &T : M.Threads.HostFunctionTouches[Function.Tag])
        checkConcurrent(M, T, Tag, On.Id);

  ThreadInfo &Me = M.Threads.current();
  if (M.Threads.Worker != ThreadTable::Turn::None) {
    M.Threads.Jobs.noteLaunch(S, Tag, On.Id);
    return;
  }
  if (!M.Threads.Current && S.Now->Running.empty())
    return;
  auto Known = llvm::find_if(Me.Launches, [&](const ThreadLaunch &L) {
    return L.Tag == Tag && L.Stream == On.Id && L.Phase == Me.Phase &&
           L.Locks == S.Now->Locks && L.Waits == Me.Waits;
  });
  if (Known == Me.Launches.end())
    Known = Me.Launches.insert(Known,
                               {Tag, On.Id, S.Now->Locks, Me.Phase, Me.Waits});
  Known->OutlivesSignals = true;
  Known->Signals = Me.Signals.size();
  for (ThreadId Other : S.Now->Running)
    for (const Touch &T : M.Threads.Infos[Other].Touches)
      meet(M, T, Other, M.Threads.Current, Known - Me.Launches.begin());
}

Value threadLocal(Machine &M, const Value &Variable) {
  const auto *Declared = llvm::dyn_cast_or_null<llvm::GlobalVariable>(
      M.Mem.declarationOf(Variable));
  if (!Declared || !Declared->isThreadLocal() || !M.Threads.Current)
    return Variable;
  const ObjectInfo Shared = M.Mem.info(Variable.Base);
  return Value::address(M.Mem.name(Digest(Declared, M.Threads.Current), Shared),
                        Variable.Offset);
}

} // namespace umguard
