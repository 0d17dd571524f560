#include "passes/analysis/threads/Synchronizer.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

/// Mutexes that cannot be told apart count as one, which raises no false alarm.
static std::uint64_t lockName(const State &S, const Value &Mutex) {
  const llvm::SmallVector<Value, 4> Possible = S.Path.alternatives(Mutex);
  if (Possible.empty() || !Possible.front().isAddress())
    return 0;
  return Digest(Possible.front().Base,
                Possible.front().Symbol ? 0 : Possible.front().Offset)
      .key();
}

void Synchronizer::doubtWorkOfOthers(State &S) {
  const auto &Own = Threads.current().Launches;
  if (!S.gpu().pending().empty())
    S.editGpu().doubt([&](const Work &W) {
      return llvm::none_of(
          Own, [&](const ThreadLaunch &L) { return L.Tag == W.Tag; });
    });
}

void Synchronizer::lock(State &S, const Value &Mutex) {
  const std::uint64_t Name = lockName(S, Mutex);
  insertSorted(S.Now.edit().Locks, Name);
  if (Threads.inTurn()) {
    Threads.turn() = Turn::Serving;
    Jobs.noteLock();
    return;
  }
  // The parent may well wait for its work before it lets go.
  if (llvm::is_contained(Threads.current().ParentLocks, Name))
    doubtWorkOfOthers(S);
}

void Synchronizer::unlock(State &S, const Value &Mutex) {
  const std::uint64_t Name = lockName(S, Mutex);
  llvm::erase(S.Now.edit().Locks, Name);
  if (Threads.inTurn()) {
    Jobs.noteUnlock(S, Name);
    return;
  }
  // The lock does not protect work that is still pending when it is released.
  for (const Work &W : S.gpu().pending()) {
    if (W.Kind != WorkKind::Active || !W.IsPending.must())
      continue;
    for (ThreadLaunch &L : Threads.current().Launches)
      if (L.Tag == W.Tag)
        llvm::erase(L.When.Locks, Name);
    if (Works[W.Tag].Thread == Threads.currentId())
      Pairs.noteLaunch(S, W.Tag, W.On);
  }
}

void Synchronizer::barrier(State &S) {
  ThreadInfo &Me = Threads.current();
  if (!Me.Team)
    return;
  const unsigned Passed = Me.Phase++;
  if (Me.Member == 0) {
    Me.IdleAtBarrier.resize(Me.Phase);
    Me.IdleAtBarrier[Passed] = S.gpu().pending().empty();
    return;
  }
  // The first thread, which ran before, may have waited on behalf of all.
  for (const ThreadInfo &First : Threads.all())
    if (First.Team == Me.Team && First.Member == 0 &&
        (Passed >= First.IdleAtBarrier.size() || First.IdleAtBarrier[Passed]))
      S.editGpu().assumeComplete([](const Work &) { return true; });
}

void Synchronizer::sendSignal(const State &S, const Value &Through) {
  ThreadInfo &Me = Threads.current();
  if (Threads.inTurn() && Through == Me.Condition)
    Jobs.noteSignalToWorker();
  if (Stack.enclosing().HostFunction || !Threads.hasCompany(S))
    return;
  const ContextId Place = Stack.callPath(Stack.here());
  for (ThreadLaunch &L : Me.Launches) {
    L.OutlivesSignals = llvm::any_of(S.gpu().pending(), [&](const Work &W) {
      return W.Tag == L.Tag && W.IsPending.must();
    });
    L.Recurs |= L.Signals == Me.Signals.size() && !Me.Signals.empty() &&
                Me.Signals.back() == Place;
  }
  Me.Signals.push_back(Place);
  if (Through.defined())
    Me.Notified = Through;
}

void Synchronizer::receiveSignal(State &S) {
  if (Stack.enclosing().HostFunction || Threads.inTurn())
    return;
  bool FromHostFunction = false;
  for (const Work &W : std::vector<Work>(S.gpu().pending()))
    if (W.Kind == WorkKind::HostFunction) {
      S.editGpu().completeHostFunction(W.Tag);
      FromHostFunction = true;
    }
  if (FromHostFunction && llvm::all_of(S.Now->Running, [&](ThreadId T) {
        return Threads[T].Signals.empty();
      }))
    return;
  ++Threads.current().Waits;
  Threads.current().Notified = {};
  // Whoever signals may have waited for the GPU first.
  if (Threads.currentId())
    doubtWorkOfOthers(S);
}

void Synchronizer::noteConditionWait(const State &S, const Value &Condition) {
  ThreadInfo &Me = Threads.current();
  if (!Threads.currentId() || Threads.inTurn())
    return;
  insertSorted(Me.WaitSites, Stack.callPath(Stack.here()));
  Me.Condition = Condition;
  if (!Me.FirstWait)
    Me.FirstWait = S;
}

void Synchronizer::join(State &S, const Value &Handle) {
  for (const Value &One : S.Path.alternatives(Handle)) {
    if (One.isNull())
      continue;
    const ThreadId Thread = Threads.threadOf(One);
    llvm::erase_if(S.Now.edit().Running, [&](ThreadId Running) {
      const bool Joins = !Thread || Running == Thread;
      if (Joins)
        Joined.push_back(Running);
      return Joins;
    });
  }
}

} // namespace umguard
