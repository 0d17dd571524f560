#include "passes/analysis/tables/HandleTables.h"

namespace umguard {

HandleTables::HandleTables(Memory &Mem, const CallStack &Stack,
                           ThreadTable &Threads)
    : Devices(Mem.name(Digest(&Devices), {.Kind = ObjectKind::Handle})),
      Positions(Mem.name(Digest(&Positions), {.Kind = ObjectKind::Handle})),
      Mem(Mem), Stack(Stack), Threads(Threads) {}

Handles HandleTables::handlesOf(llvm::ArrayRef<HandleId> Ids) {
  Handles Found;
  for (HandleId Id : Ids) {
    const ObjectId Object = objectOf({.Id = Id});
    if (!Object)
      return {};
    insertSorted(Found, Object);
  }
  return Found;
}

Handles HandleTables::handlesOf(const StreamSet &On) {
  return handlesOf(llvm::to_vector(
      llvm::map_range(On.Streams, [](const Stream &One) { return One.Id; })));
}

ObjectId HandleTables::handleOfDevice(int Device) {
  const ObjectId Handle =
      Mem.name(Digest(&DeviceNumbers, Device), {.Kind = ObjectKind::Handle});
  DeviceNumbers[Handle] = Device;
  return Handle;
}

std::optional<int> HandleTables::deviceOf(ObjectId Handle) const {
  const auto Known = DeviceNumbers.find(Handle);
  return Known == DeviceNumbers.end() ? std::nullopt
                                      : std::optional(Known->second);
}

bool HandleTables::awaits(ObjectId Handle, const Work &W) const {
  if (const std::optional<int> Device = deviceOf(Handle))
    return llvm::any_of(W.CoveringStreams,
                        [&](const Stream &On) { return On.Device == *Device; });
  return llvm::is_contained(W.CoveringEvents, Handle) ||
         llvm::any_of(W.CoveringStreams,
                      [&](const Stream &On) { return On.Id == Handle; });
}

bool HandleTables::isBusy(const State &S, ObjectId Handle) const {
  if (const ThreadId Thread = Threads.threadOf(Value::address(Handle)))
    return llvm::is_contained(S.Now->Running, Thread);
  return llvm::any_of(S.gpu().pending(),
                      [&](const Work &W) { return awaits(Handle, W); });
}

bool HandleTables::standsForMany(const State &S, ObjectId Handle) const {
  const ThreadId Thread = Threads.threadOf(Value::address(Handle));
  return Mem.object(S, Handle).IsSummary ||
         Stack.standsForMany(Thread ? Threads[Thread].StartedAt
                                    : Mem.info(Handle).Origin);
}

Handles HandleTables::heldBy(const State &S, const Value &Element) const {
  Handles Found;
  Handles Owned;
  auto Visit = [&](const Value &Address) {
    const ObjectInfo &Info = Mem.info(Address.Base);
    // What no loop has made is shared by the elements, as their pool is.
    if (Info.Kind >= ObjectKind::Stream)
      insertSorted(Found, Address.Base);
    else if (Info.Origin != Stack.callPath(Info.Origin) &&
             !llvm::is_contained(Owned, Address.Base))
      Owned.push_back(Address.Base);
  };
  Mem.values().forEachAddress(Element, Visit);
  std::size_t Next = 0;
  for (unsigned Depth = 0; Depth < most(Limit::HandleDepth); ++Depth)
    for (const std::size_t End = Owned.size(); Next < End; ++Next)
      Mem.object(S, Owned[Next])
          .Bytes.forEachAddress(Mem.values(), Range::Min, Range::Max, Visit);
  return Found;
}

Value HandleTables::slotOf(const State &S, const Handles &Of) const {
  if (Of.empty() || (Of.size() == 1 && !standsForMany(S, Of.front())))
    return {};
  Value Found;
  for (const TableAccess &Access : llvm::reverse(Mem.tableLog().all())) {
    // Both words of a `shared_ptr` may lead to it. The first one counts.
    Value Behind = Access.Slot;
    Behind.Offset += PointerSize;
    const bool Matters =
        Found.defined() ? Behind == Found && std::abs(Found.Scale) > PointerSize
                        : Access.Slot.defined();
    if (Matters && std::ranges::includes(heldBy(S, Access.Content), Of))
      Found = Access.Slot;
  }
  return Found;
}

Value HandleTables::slotOfCurrentDevice(const State &S) const {
  const llvm::SmallVector<Value, 4> Numbers =
      S.Path.alternatives(Mem.load(S, Mem.slot(Slot::CurrentDevice)));
  if (Numbers.size() != 1 || Numbers[0].Is != Value::Affine || Numbers[0].Base)
    return {};
  Value Slot = Numbers[0];
  Slot.Base = Devices;
  return Slot;
}

void HandleTables::use(State &S, const Handles &Of, const Value &Slot) {
  const bool IsOne =
      Of.size() == 1 && !Slot.defined() && !standsForMany(S, Of.front());
  if (Of.empty() || (IsOne && S.Facts.get<TableSpans>().empty()))
    return;
  TableSpans Now = S.Facts.get<TableSpans>();
  auto IsIdle = [&](const Span &Old) {
    return llvm::none_of(Old.Of, [&](ObjectId H) { return isBusy(S, H); });
  };
  std::erase_if(Now.Used, IsIdle);
  std::erase_if(Now.Awaited, [&](const Span &Old) {
    return IsIdle(Old) ||
           std::ranges::find_first_of(Old.Of, Of) != Old.Of.end();
  });
  if (Slot.defined() || Of.size() > 1)
    addSpan(Now.Used, Span::at(Slot, Of));
  else if (!IsOne)
    insertSorted(Now.Unplaced, Of.front());
  S.Facts.set(std::move(Now));
}

void HandleTables::noteLaunch(State &S, const StreamSet &On) {
  // Work that a wait has set aside is done, if this follows that wait.
  auto WasAwaited = [&](const Work &W) {
    return W.Kind == WorkKind::Passive && llvm::is_contained(On.Streams, W.On);
  };
  if (!Waits.empty() && llvm::any_of(S.gpu().pending(), WasAwaited))
    S.editGpu().assumeComplete(WasAwaited);
  noteUse(S, handlesOf(On));
  Handles Places;
  for (const Stream &One : On.Streams) {
    UsesAnyDevice |= One.Device < 0;
    if (UsesAnyDevice)
      insertSorted(Places, handleOfDevice(One.Device));
  }
  if (!Places.empty())
    use(S, Places, slotOfCurrentDevice(S));
}

void HandleTables::placeNewHandles(State &S) {
  if (S.Facts.get<TableSpans>().Unplaced.empty())
    return;
  TableSpans Now = S.Facts.get<TableSpans>();
  for (ObjectId Handle : std::exchange(Now.Unplaced, {}))
    addSpan(Now.Used, Span::at(slotOf(S, {Handle}), {Handle}));
  S.Facts.set(std::move(Now));
}

TableWait HandleTables::wait(State &S, const Handles &Of, const Value &Slot) {
  TableWait Made{Stack.callPath(Stack.here()), Of, Slot};
  if (Made.isAmbiguous() || (Of.size() == 1 && standsForMany(S, Of.front()))) {
    TableSpans Now = S.Facts.get<TableSpans>();
    addSpan(Now.Awaited, Span::at(Slot, Of));
    S.Facts.set(std::move(Now));
  }
  // One device is no more in doubt than one stream is.
  if (Slot.Base == Devices && !Slot.Symbol)
    Made.Slot = {};
  if (Stack.enclosing().Loops && !Of.empty())
    Waits.push_back(Made);
  return Made;
}

TableWait HandleTables::noteWait(State &S, const Handles &Of) {
  return wait(S, Of, slotOf(S, Of));
}

TableWait HandleTables::noteWaitForDevice(State &S, int Device) {
  if (!UsesAnyDevice || !Stack.enclosing().Loops ||
      Device != currentDevice(Mem, S))
    return {};
  Handles Of{handleOfDevice(Device)};
  if (Device < 0)
    for (const Work &W : S.gpu().pending())
      insertSorted(Of, handleOfDevice(W.On.Device));
  return wait(S, Of, slotOfCurrentDevice(S));
}

void HandleTables::noteTest(State &S, const Value &Condition) {
  if (Condition.Is != Value::Choice || !Stack.enclosing().Loops)
    return;
  const TableAccess *Tested = nullptr;
  for (const TableAccess &Access : Mem.tableLog().all())
    if (Access.Content.Is == Value::Choice &&
        Access.Content.Symbol == Condition.Symbol &&
        (!Tested || Access.Slot.defined()))
      Tested = &Access;
  if (!Tested || S.Path.truth(Tested->Content) != false)
    return;
  const Handles Of = heldBy(S, Tested->Content);
  if (llvm::none_of(Of, [&](ObjectId Handle) { return isBusy(S, Handle); }))
    return;
  TableSpans Now = S.Facts.get<TableSpans>();
  addSpan(Now.Awaited, Span::at(Tested->Slot, Of));
  S.Facts.set(std::move(Now));
}

} // namespace umguard
