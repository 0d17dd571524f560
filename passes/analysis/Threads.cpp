#include "passes/analysis/Threads.h"

#include "passes/analysis/Calls.h"
#include "passes/analysis/Join.h"
#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"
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

bool mayOverlap(const Touch &T, const ThreadInfo &Toucher,
                const ThreadLaunch &L, const ThreadInfo &Launcher) {
  const bool Teammates = Toucher.Team && Toucher.Team == Launcher.Team;
  return (!Teammates || T.Phase == L.Phase) &&
         llvm::none_of(T.Locks, [&](std::uint64_t Lock) {
           return llvm::is_contained(L.Locks, Lock);
         });
}

void remember(Machine &M, std::vector<Touch> &Into, const Touch &T) {
  const bool Known = llvm::any_of(Into, [&](const Touch &Old) {
    return Old.Object == T.Object && Old.Attached == T.Attached &&
           Old.Phase == T.Phase && Old.Locks == T.Locks &&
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
  Info.Ordered = M.Threads.current().Ordered;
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
  llvm::append_range(Ends, std::exchange(Info.Exited, {}));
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

void lock(Machine &M, State &S, const Value &Mutex) {
  const std::uint64_t Name = lockName(S, Mutex);
  insertSorted(S.Now.edit().Locks, Name);
  // The parent may well wait for its work before it lets go.
  if (llvm::is_contained(M.Threads.current().ParentLocks, Name))
    doubtOthers(M, S);
}

void unlock(Machine &M, State &S, const Value &Mutex) {
  const std::uint64_t Name = lockName(S, Mutex);
  llvm::erase(S.Now.edit().Locks, Name);
  for (const Work &W : S.gpu().pending()) {
    if (W.Kind != WorkKind::Active || !W.Certain)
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

void receiveSignal(Machine &M, State &S) {
  if (M.Threads.HostFunction)
    return;
  for (const Work &W : std::vector<Work>(S.gpu().pending()))
    if (W.Kind == WorkKind::HostFunction)
      S.editGpu().completeHostFunction(W.Tag);

  const bool Unchecked = llvm::any_of(S.Now->Running, [&](ThreadId T) {
    return !M.Threads.Infos[T].Touches.empty() ||
           !M.Threads.Infos[T].Launches.empty();
  });
  if (Unchecked && !M.Threads.Current)
    M.Log.gap("this waits for another thread, so that thread is taken to be "
              "done with the GPU and with managed memory");
  if (M.Threads.Current) {
    M.Threads.current().Ordered = true;
    doubtOthers(M, S);
  } else if (!S.Now->Running.empty()) {
    S.Now.edit().Running.clear();
  }
}

void shareAccess(Machine &M, const State &S, Touch &T) {
  ThreadInfo &Me = M.Threads.current();
  T.Locks = S.Now->Locks;
  T.Phase = Me.Phase;
  if (M.Threads.HostFunction) {
    remember(M, M.Threads.HostFunctionTouches[*M.Threads.HostFunction], T);
    return;
  }
  if (Me.Ordered) {
    M.Log.suspect(
        Rule::HostAccessWhileGpuActive, T.At,
        "this thread has waited for a signal, so its accesses are not "
        "checked against the GPU work of other threads");
    return;
  }
  for (ThreadId Other : S.Now->Running)
    for (const ThreadLaunch &L : M.Threads.Infos[Other].Launches)
      if (Other != M.Threads.Current &&
          mayOverlap(T, Me, L, M.Threads.Infos[Other]))
        checkConcurrent(M, T, L.Tag, L.Stream);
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
  if (Me.Ordered)
    return;
  const ThreadLaunch New{Tag, On.Id, S.Now->Locks, Me.Phase};
  for (ThreadId Other : S.Now->Running)
    for (const Touch &T : M.Threads.Infos[Other].Touches)
      if (Other != M.Threads.Current &&
          mayOverlap(T, M.Threads.Infos[Other], New, Me))
        checkConcurrent(M, T, Tag, On.Id);
  const bool Known = llvm::any_of(Me.Launches, [&](const ThreadLaunch &L) {
    return L.Tag == Tag && L.Stream == On.Id && L.Phase == New.Phase &&
           L.Locks == New.Locks;
  });
  if (M.Threads.Current && !Known)
    Me.Launches.push_back(New);
}

Value threadLocal(Machine &M, const Value &Variable) {
  if (!Variable.isAddress() || !M.Threads.Current)
    return Variable;
  const ObjectInfo Shared = M.Mem.info(Variable.Base);
  return Value::address(M.Mem.name(Digest(Variable, M.Threads.Current), Shared),
                        Variable.Offset);
}

} // namespace umguard
