#include "passes/analysis/engine/RunThreads.h"

#include "passes/analysis/engine/EntryRunner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

/// Gives `S` what each thread has for itself, from `Other`.
static void takeThreadState(State &S, const State &Other) {
  Activity &Now = S.Now.edit();
  Now.Locks = Other.Now->Locks;
  Now.LastError = Other.Now->LastError;
  S.Facts.takeThreadFacts(Other.Facts);
}

/// The states in which the thread ends, or waits for work.
static Outcomes runToEnd(Engine &E, State S, ThreadId Thread) {
  ThreadInfo &Info = E.threads()[Thread];
  Outcomes Ends;
  {
    const llvm::SaveAndRestore<ThreadId> Switch(E.stack().enclosing().Thread,
                                                Thread);
    const CallStack::Scope Inside(E.stack(), CallStack::ThreadStart);
    const llvm::SaveAndRestore<std::vector<Synchronizer::PolledFlag> *> Own(
        E.synchronizer().polledFlags(), nullptr);
    Ends = E.calls().call(std::move(S), Value(Info.Function),
                          llvm::to_vector(Info.Arguments));
    const std::vector<ExitHandler> Destructors =
        std::exchange(Info.Destructors, {});
    for (const auto &[Destructor, Object] : llvm::reverse(Destructors))
      Ends = EntryRunner(E).then(std::move(Ends), Destructor, Object);
  }
  // The handle of a worker that has ended holds a mark, so it gets no more
  // turns.
  if (E.threads().inTurn())
    for (Outcome &End : Ends)
      E.memory().store(End.After, E.threads().handleOf(Thread),
                       Value::constant(1));
  llvm::append_range(Ends, std::exchange(Info.Exited, {}));
  // A worker has had nothing to do yet, so it is still at its first wait.
  if (std::optional<State> Idle = std::exchange(Info.FirstWait, {});
      Idle && Info.isWorker())
    Ends = {{std::move(*Idle), {}}};
  llvm::erase_if(Ends, [&](Outcome &End) {
    if (End.Threw)
      E.observers().announce(&Observer::onExit, End.After, ExitKind::Failure);
    return End.Threw;
  });
  return Ends;
}

Outcomes runThread(Engine &E, State S, ThreadId Thread, const Value &Function,
                   llvm::ArrayRef<Value> Arguments) {
  Memory &Mem = E.memory();
  const State Parent = S;
  const Value Device = Mem.slot(Slot::CurrentDevice);
  ThreadInfo &Info = E.threads()[Thread];
  Info.Function = Function;
  Info.Arguments.assign(Arguments.begin(), Arguments.end());
  Info.MainWaits = E.threads()[0].Waits;
  Info.MainHeard = E.threads()[0].Heard.size();
  Info.MainPosts = E.threads()[0].Posts.size();
  Info.ParentLocks = std::exchange(S.Now.edit().Locks, {});
  S.Now.edit().LastError = {};
  S.Facts.takeThreadFacts({});
  // The first thread of an OpenMP team is the one that starts it.
  if (!Info.Member.Team || Info.Member.Index)
    Mem.store(S, Device, Value::constant(0));

  Outcomes Ends = runToEnd(E, std::move(S), Thread);
  // The parent goes on even if the thread never ends.
  if (Ends.empty())
    Ends.push_back({Parent, {}});
  Outcomes Result;
  for (Outcome &End : Ends) {
    takeThreadState(End.After, Parent);
    if (!Info.Member.Team && !E.threads().inTurn())
      E.tables().noteUse(End.After, {E.threads().handleOf(Thread).Base});
    End.After.Now.edit().join(Thread);
    insertSorted(End.After.Now.edit().Running, Thread);
    Mem.store(End.After, Device, Mem.load(Parent, Device));
    E.paths().add(Result, std::move(End));
  }
  return Result;
}

Outcomes runWorkers(Engine &E, State S) {
  ThreadTable &Threads = E.threads();
  const llvm::SmallVector<ThreadId, 4> Running = S.Now->Running;
  Outcomes States;
  States.push_back({std::move(S), {}});
  for (ThreadId Thread : Running) {
    if (Threads.currentId() || !Threads[Thread].isWorker())
      continue;
    const ThreadInfo Before = Threads[Thread];
    const bool InPool = llvm::any_of(Running, [&](ThreadId Other) {
      return Other != Thread && Threads[Other].Condition == Before.Condition;
    });
    Outcomes Next;
    for (Outcome &Start : States) {
      if (E.memory().load(Start.After, Threads.handleOf(Thread)).defined()) {
        E.paths().add(Next, std::move(Start));
        continue;
      }
      const llvm::SaveAndRestore<Turn> Its(Threads.turn(), Turn::Starting);
      for (Outcome &End : runThread(E, std::move(Start.After), Thread,
                                    Before.Function, Before.Arguments))
        E.paths().add(Next, {std::move(End.After), {}});
      // One turn gives all jobs the buffers of one worker, so it shows that
      // they overlap in time, but not whether they use the same bytes.
      if (InPool && !E.platform().ConcurrentAccess)
        E.jobs().announcePairs(E.observers());
      if (!E.platform().ConcurrentAccess)
        E.interleavings().pairJobsWithProducer(Before.Condition);
      E.jobs().endTurn();
    }
    // This turn ran alone, and says nothing of what runs beside other threads.
    Threads[Thread] = Before;
    States = std::move(Next);
  }
  if (!Threads.currentId())
    E.interleavings().endTurns();
  return States;
}

Outcomes runHostFunction(Engine &E, State S, const GpuWork &What,
                         const StreamSet &On) {
  const Value Success = Value::constant(0);
  const std::optional<WorkTag> Tag = E.queue().submitHostFunction(S, What, On);
  if (!Tag)
    return {{std::move(S), Success}};
  const State Outside = S;
  Activity &Inside = S.Now.edit();
  Inside.Gpu = Inside.Gpu.insideHostFunction(*Tag);
  Inside.Locks.clear();

  const llvm::SaveAndRestore<std::optional<WorkTag>> Switch(
      E.stack().enclosing().HostFunction, Tag);
  const CallStack::Scope Entry(E.stack(), CallStack::HostFunctionStart);
  Outcomes Result;
  for (Outcome &End :
       E.calls().call(std::move(S), What.Function, What.Arguments)) {
    End.After.Now = Outside.Now;
    End.After.Facts.takeThreadFacts(Outside.Facts);
    E.paths().add(Result, {std::move(End.After), Success});
  }
  if (Result.empty())
    Result.push_back({Outside, Success});
  return Result;
}

} // namespace umguard
