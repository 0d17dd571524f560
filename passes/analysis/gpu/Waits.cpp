#include "passes/analysis/gpu/Waits.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

static bool isAmong(const Work &W, llvm::ArrayRef<Work> All) {
  return llvm::any_of(
      All, [&](const Work &One) { return One.Tag == W.Tag && One.On == W.On; });
}

void Waits::apply(State &S, Wait Event,
                  llvm::function_ref<void(Ownership &)> Complete) {
  const std::vector<Work> Before = S.gpu().pending();
  if (!Before.empty())
    Complete(S.editGpu());
  for (const Work &W : Before) {
    if (isAmong(W, S.gpu().pending()))
      continue;
    Event.Completed.push_back(W.Tag);
    if (Event.Call.Is != WaitCall::Query)
      Awaited.emplace_back(W.Tag, W.On.Id);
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
    Awaited.emplace_back(W->Tag, W->On.Id);
  ++Deferred;
  return true;
}

void Waits::forStream(State &S, const StreamSet &On, const WaitCall &Call) {
  if (Call.Is != WaitCall::Query && Stack.enclosing().Loops)
    llvm::append_range(AwaitedStreams, On.Streams);
  if (Call.Is != WaitCall::Query && On.Streams.size() > 1 &&
      deferToLoopEnd(S, On))
    return apply(S, {.Call = Call, .Stream = &On}, [](Ownership &) {});
  apply(S, {.Call = Call, .Stream = &On}, [&](Ownership &Gpu) {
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
  apply(S, {.Call = Call}, [&](Ownership &Gpu) {
    for (HandleId One : resolveEvent(Stack, S, Event)) {
      Gpu.synchronizeEvent(One);
      Gpu.doubt([&](const Work &W) {
        return isForeign(One) || isForeign(W.On.Id) ||
               llvm::any_of(W.CoveringEvents, isForeign);
      });
    }
  });
}

void Waits::forDevice(State &S, int Device, const WaitCall &Call) {
  apply(S, {.Call = Call, .Device = Device}, [&](Ownership &Gpu) {
    Gpu.synchronizeDevice(Device);
    Gpu.doubt([&](const Work &W) { return std::min(Device, W.On.Device) < 0; });
  });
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

/// Whether, since `Start`, two or more streams were awaited that were created
/// in the same place as `One`.
bool Waits::awaitedSiblingsOf(const Stream &One, Mark Start) const {
  auto Source = [&](const Stream &Made) {
    return Stack.callPath(Mem.info(objectOf(Made)).Origin);
  };
  HandleId Seen = 0;
  for (const Stream &Other : llvm::drop_begin(AwaitedStreams, Start.Streams)) {
    if (!objectOf(One) || Source(Other) != Source(One))
      continue;
    if (Seen && Seen != Other.Id)
      return true;
    Seen = Other.Id;
  }
  return false;
}

void Waits::completeLoop(State &S, Mark Start,
                         llvm::ArrayRef<Work> AtEntry) const {
  auto IsAwaited = [&](const Work &W) {
    return (llvm::is_contained(llvm::drop_begin(Awaited, Start.Completed),
                               std::pair(W.Tag, W.On.Id)) ||
            awaitedSiblingsOf(W.On, Start)) &&
           isAmong(W, AtEntry);
  };
  if (llvm::any_of(S.gpu().pending(), IsAwaited))
    S.editGpu().assumeComplete(IsAwaited);
}

} // namespace umguard
