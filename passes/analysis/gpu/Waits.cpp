#include "passes/analysis/gpu/Waits.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

/// Whether a wait for one element stands by itself. In a thread that stands for
/// several, it stands for the waits of them all.
bool Waits::decidesNow(const TableWait &Which) const {
  return Which.Slot.defined() && !Stack.enclosing().Loops &&
         !Stack.enclosing().Thread;
}

/// A wait for `streams[i]` completes only a part of the work that stands for
/// all of theirs. So it sets that work aside, and the end of the loop decides.
void Waits::apply(State &S, Wait Event, const TableWait &Which,
                  llvm::function_ref<void(Ownership &)> Complete) {
  const Shared<Activity> Before = S.Now;
  if (!S.gpu().pending().empty())
    Complete(S.editGpu());
  std::vector<Work> Done;
  for (const Work &W : Before->Gpu.pending()) {
    if (isAmong(W, S.gpu().pending()))
      continue;
    Event.Completed.push_back(W.Tag);
    if (Event.Call.Is != WaitCall::Query)
      Awaited.push_back({W.Tag, W.On.Id, S.Path});
    if (W.Kind == WorkKind::Active || W.Kind == WorkKind::Passive)
      Done.push_back(W);
  }
  const bool Now = decidesNow(Which);
  if (Which.isAmbiguous() && !Done.empty() &&
      (Now || llvm::all_of(Done, [&](const Work &W) {
         return isAmong(W, Stack.enclosing().PendingAtLoop);
       }))) {
    S.editGpu().setAside(Done);
    ++Deferred;
    if (Now)
      Judge.settle(S, Which, {});
  }
  Audience.announce(&Observer::onWait, S, Event);
}

/// In a loop over streams that were all busy when it began, each iteration
/// waits for one. The others are still busy then, and are done only when the
/// loop is.
bool Waits::deferToLoopEnd(const State &S, const StreamSet &On) {
  llvm::SmallVector<const Work *, 4> Busy;
  for (const Work &W : S.gpu().pending())
    if (llvm::is_contained(On.Streams, W.On)) {
      if (!isAmong(W, Stack.enclosing().PendingAtLoop))
        return false;
      Busy.push_back(&W);
    }
  if (llvm::all_of(Busy,
                   [&](const Work *W) { return W->On == Busy.front()->On; }))
    return false;
  for (const Work *W : Busy)
    Awaited.push_back({W->Tag, W->On.Id, S.Path});
  ++Deferred;
  return true;
}

void Waits::forStream(State &S, const StreamSet &On, const WaitCall &Call) {
  Crew.noteWait(S, {.Streams = On.Streams});
  const TableWait Which = Tables.noteWait(S, HandleTables::handlesOf(On));
  if (Call.Is != WaitCall::Query && On.Streams.size() > 1 &&
      deferToLoopEnd(S, On))
    return apply(S, {.Call = Call, .Stream = &On}, Which, [](Ownership &) {});
  apply(S, {.Call = Call, .Stream = &On}, Which, [&](Ownership &Gpu) {
    for (const Stream &One : On.Streams) {
      Gpu.synchronizeStream(One);
      // Handles and devices that are not known may be the same.
      Gpu.doubt([&](const Work &W) {
        return isForeign(One.Id) || isForeign(W.On.Id) ||
               (One.Kind == StreamKind::Legacy && One.Device != W.On.Device &&
                W.On.Kind != StreamKind::NonBlocking &&
                std::min(One.Device, W.On.Device) < 0);
      });
    }
  });
}

void Waits::forEvent(State &S, const Value &Event, const WaitCall &Call) {
  const llvm::SmallVector<HandleId, 2> Events = resolveEvent(Stack, S, Event);
  Crew.noteWait(S, {.Events = Events});
  const TableWait Which = Tables.noteWait(S, HandleTables::handlesOf(Events));
  apply(S, {.Call = Call}, Which, [&](Ownership &Gpu) {
    for (HandleId One : Events) {
      Gpu.synchronizeEvent(One);
      Gpu.doubt([&](const Work &W) {
        return isForeign(One) || isForeign(W.On.Id) ||
               llvm::any_of(W.CoveringEvents, isForeign);
      });
    }
  });
}

void Waits::forDevice(State &S, int Device, const WaitCall &Call) {
  Crew.noteWait(S, {.Device = Device});
  const TableWait Which = Tables.noteWaitForDevice(S, Device);
  apply(S, {.Call = Call, .Device = Device}, Which, [&](Ownership &Gpu) {
    Gpu.synchronizeDevice(Device);
    Gpu.doubt([&](const Work &W) { return std::min(Device, W.On.Device) < 0; });
  });
}

void Waits::forThread(State &S, const Value &Handle) {
  Handles Of;
  bool Known = true;
  for (const Value &One : S.Path.alternatives(Handle))
    if (Threads.threadOf(One))
      insertSorted(Of, One.Base);
    else
      Known &= One.isNull();
  const TableWait Which = Tables.noteWait(S, Known ? Of : Handles());
  llvm::SmallVector<ThreadId, 4> Meant;
  for (ThreadId Running : S.Now->Running)
    if (!Known || llvm::any_of(Of, [&](ObjectId One) {
          return Threads.threadOf(Value::address(One)) == Running;
        }))
      Meant.push_back(Running);
  llvm::append_range(Joined, Meant);

  if (decidesNow(Which)) {
    Judge.settle(S, Which, {});
  } else if (Which.isAmbiguous() && llvm::all_of(Meant, [&](ThreadId One) {
               return llvm::is_contained(Stack.enclosing().RunningAtLoop, One);
             })) {
    ++Deferred;
  } else {
    for (ThreadId One : Meant)
      S.Now.edit().join(One);
  }
}

void Waits::forAnything(State &S, const std::string &Call) {
  if (llvm::none_of(S.gpu().pending(), [](const Work &W) {
        return W.IsPending.must() && W.Kind == WorkKind::Active;
      }))
    return;
  S.editGpu().doubtAll();
  ++Counts.Effects;
  Gaps.add(GapKind::UnknownFunction,
           Call + " may wait for the GPU work that is pending here");
}

std::vector<TableWait> Waits::sweepsSince(Mark Start) const {
  const auto All = llvm::ArrayRef(Tables.waits()).drop_front(Start.Tables);
  struct Site {
    const TableWait *First;
    bool Ambiguous = false;
    bool Moves = false;
  };
  llvm::SmallDenseMap<ContextId, Site> Sites;
  for (const TableWait &One : All) {
    Site &At = Sites.try_emplace(One.Site, Site{&One}).first->second;
    At.Ambiguous |= One.isAmbiguous();
    At.Moves |= One.Of != At.First->Of || One.Slot != At.First->Slot;
  }
  std::vector<TableWait> Found;
  llvm::copy_if(All, std::back_inserter(Found), [&](const TableWait &One) {
    const Site &At = Sites.find(One.Site)->second;
    return At.Ambiguous && At.Moves;
  });
  return Found;
}

std::optional<PathCondition>
Waits::skipsWaits(ValueTable &Values, const State &S, Mark Start,
                  ValueTable::Mark LoopBegan) const {
  std::optional<PathCondition> Left;
  auto RuleOut = [&](const Constraint &C) {
    const Value Tested = Value::symbol(C.Symbol);
    if (Values.variesSince(Tested, LoopBegan) ||
        !Values.info(C.Symbol).Trust.certain())
      return false;
    const Range Now = Left->range(Tested);
    llvm::SmallVector<Range> Others;
    for (const std::int64_t Hole : C.Allowed.holes())
      Others.push_back(Range::exactly(Hole));
    if (C.Allowed.low() > Now.low())
      Others.emplace_back(Range::Min, C.Allowed.low() - 1);
    if (C.Allowed.high() < Now.high())
      Others.emplace_back(C.Allowed.high() + 1, Range::Max);
    return llvm::any_of(Others, [&](const Range &Other) {
      PathCondition Case = *Left;
      if (!Case.assume(Tested, Other))
        return false;
      Left = std::move(Case);
      return true;
    });
  };
  for (const Completion &One : llvm::drop_begin(Awaited, Start.Completed)) {
    if (llvm::none_of(S.gpu().pending(), [&](const Work &W) {
          return One.isOf(W) && isAmong(W, Stack.enclosing().PendingAtLoop);
        }))
      continue;
    if (!Left)
      Left = S.Path;
    const Guard Needs = One.When.constraints();
    // What is ruled out already needs no further condition.
    if (llvm::none_of(Needs,
                      [&](const Constraint &C) {
                        const Value Tested = Value::symbol(C.Symbol);
                        return !Values.variesSince(Tested, LoopBegan) &&
                               Left->range(Tested).intersect(C.Allowed).empty();
                      }) &&
        llvm::none_of(Needs, RuleOut))
      return std::nullopt;
  }
  return Left;
}

void Waits::assumeWaitsMade(State &S, Mark Start,
                            llvm::ArrayRef<TableWait> Sweeps) const {
  Handles Swept;
  for (const TableWait &One : Sweeps)
    for (ObjectId Handle : One.Of)
      insertSorted(Swept, Handle);
  auto IsAwaited = [&](const Work &W) {
    const bool ByQuery = W.Kind == WorkKind::Passive &&
                         Stack.enclosing().Loops == 1 &&
                         !Stack.enclosing().Thread;
    return (ByQuery ||
            llvm::any_of(llvm::drop_begin(Awaited, Start.Completed),
                         [&](const Completion &One) { return One.isOf(W); })) &&
           isAmong(W, Stack.enclosing().PendingAtLoop) &&
           llvm::none_of(Swept,
                         [&](ObjectId H) { return Tables.awaits(H, W); });
  };
  if (llvm::any_of(S.gpu().pending(), IsAwaited))
    S.editGpu().assumeComplete(IsAwaited);
  for (ThreadId One : llvm::drop_begin(Joined, Start.Joined))
    if (llvm::is_contained(S.Now->Running, One) &&
        llvm::none_of(Swept, [&](ObjectId Handle) {
          return Threads.threadOf(Value::address(Handle)) == One;
        }))
      S.Now.edit().join(One);
}

} // namespace umguard
