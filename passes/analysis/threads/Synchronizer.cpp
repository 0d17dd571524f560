#include "passes/analysis/threads/Synchronizer.h"

#include "passes/analysis/domain/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Type.h"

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

static bool isPending(const State &S, const ThreadLaunch &L) {
  return llvm::any_of(S.gpu().pending(), [&](const Work &W) {
    return W.Tag == L.Tag && W.IsPending.must();
  });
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

/// Undefined unless `Pointer` is one particular address.
Value Synchronizer::channelOf(const State &S, const Value &Pointer) const {
  const llvm::SmallVector<Value, 4> All = S.Path.alternatives(Pointer);
  return All.size() == 1 && All[0].isAddress() && !All[0].Symbol &&
                 !Mem.object(S, All[0].Base).IsSummary
             ? All[0]
             : Value();
}

void Synchronizer::post(const State &S, const Value &Channel,
                        const Value &Stored, Post::Kind Does) {
  if (Stack.enclosing().HostFunction || !Threads.hasCompany(S) ||
      Threads.inTurn())
    return;
  ThreadInfo &Me = Threads.current();
  // One post that may be anything stands for all the later ones.
  const bool Full =
      Mem.values().budget().exceeds(Limit::Posts, Me.Posts.size());
  if (Full)
    Me.Posts.pop_back();
  Me.Posts.push_back({Full ? Value() : channelOf(S, Channel),
                      Stored.isConstant() ? S.Path.range(Stored) : Range(),
                      Stack.here(), Stack.enclosing().InLoopSummary, Does});
  if (const auto *Store =
          llvm::dyn_cast_or_null<llvm::StoreInst>(Stack.current());
      Store && Me.Posts.back().Channel.defined())
    Me.Posts.back().Replaced = S.Path.constant(Mem.load(
        S, Channel,
        Mem.layout().getTypeStoreSize(Store->getValueOperand()->getType())));
  for (ThreadLaunch &L : Me.Launches)
    if (isPending(S, L))
      L.FirstPostAfter = Me.Posts.size();
    else if (Full)
      L.FirstPostAfter = std::min(L.FirstPostAfter, Me.Posts.size() - 1);
}

void Synchronizer::noteStore(const State &S, const Value &Pointer,
                             const Value &Stored, Post::Kind Does) {
  if (!S.Now->Locks.empty())
    post(S, Pointer, Stored, Does);
}

void Synchronizer::noteLoad(State &S, const Value &Pointer, const Value &Loaded,
                            bool Atomic) {
  if (!Atomic && S.Now->Locks.empty())
    return;
  if (const Value Flag = Polled ? channelOf(S, Pointer) : Value();
      Flag.defined() && llvm::none_of(*Polled, [&](const PolledFlag &Old) {
        return Old.Pointer == Flag;
      }))
    Polled->push_back({Flag, Loaded});
  // After a time-out, the program looks for itself whether the other is done.
  if (S.Facts.get<TimedOut>().Before &&
      (Atomic || Stack.current() == Stack.userInstruction()) &&
      Stack.current()->getType()->isIntegerTy())
    S.Facts.set(TimedOut());
}

void Synchronizer::noteTest(const Value &Pointer, const Range &Passing,
                            const Range &Failing) {
  for (PolledFlag &Flag : *Polled)
    if (Flag.Pointer == Pointer && Flag.Loaded.isConstant()) {
      const bool Passes = Passing.contains(Flag.Loaded.Offset);
      Flag.Alike = Passes ? Passing : Failing;
      Flag.Unlike = Passes ? Failing : Passing;
    }
}

/// The other threads have been run, so memory holds the final count.
void Synchronizer::noteCountTest(
    const State &S, const Value &Loaded, std::int64_t Size,
    llvm::function_ref<Value(const Value &)> Test) {
  Arithmetic Math(Mem.values(), S.Path);
  for (PolledFlag &Flag : *Polled) {
    if (Flag.Loaded != Loaded || Flag.NeedsLastStep)
      continue;
    const Value Final = Mem.load(S, Flag.Pointer, Size);
    auto Outcome = [&](std::int64_t Step) {
      return S.Path.truth(Test(Math.add(Final, Step)));
    };
    if (const auto Below = Outcome(-1), At = Outcome(0), Above = Outcome(1);
        Below && At && Above)
      Flag.NeedsLastStep = Below != At || Above != At;
  }
}

void Synchronizer::giveUpWaiting(State &S) {
  if (Threads.hasCompany(S))
    S.Facts.set(TimedOut{{}, Threads.now(S)});
}

void Synchronizer::sendSignal(const State &S, const Value &Through,
                              const Value &Stored, Post::Kind Does) {
  const bool Notifies = Does == Post::Notifies;
  ThreadInfo &Me = Threads.current();
  if (Threads.inTurn() && (Notifies ? Through : Value()) == Me.Condition)
    Jobs.noteSignalToWorker();
  if (Stack.enclosing().HostFunction || !Threads.hasCompany(S))
    return;
  post(S, Through, Stored, Does);
  const ContextId Place = Stack.callPath(Stack.here());
  for (ThreadLaunch &L : Me.Launches) {
    L.OutlivesSignals = isPending(S, L);
    L.Recurs |= L.Signals == Me.Signals.size() && !Me.Signals.empty() &&
                Me.Signals.back() == Place;
  }
  Me.Signals.push_back(Place);
  if (Notifies && Through.defined())
    Me.Notified = Through;
}

void Synchronizer::receiveSignal(State &S,
                                 llvm::ArrayRef<SignalWait::Source> From,
                                 bool OnCondition) {
  if (Stack.enclosing().HostFunction || Threads.inTurn())
    return;
  S.Facts.set(TimedOut());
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
  SignalWait Made{{}, Stack.here(), Stack.enclosing().InLoopSummary};
  for (SignalWait::Source One : From)
    if (One.Channel = channelOf(S, One.Channel); One.Channel.defined())
      Made.Sources.push_back(One);
  // The loop around the wait on a condition variable says what it is for.
  std::vector<SignalWait> &Heard = Threads.current().Heard;
  if (!(Polled && OnCondition) &&
      llvm::none_of(Heard,
                    [&](const SignalWait &Old) { return Old.At == Made.At; }))
    Heard.push_back(std::move(Made));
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

} // namespace umguard
