// Carries out a description's data, in the order that docs/libraries.md gives.

#include "passes/api/Effects.h"
#include "passes/analysis/engine/EventLoops.h"
#include "passes/analysis/engine/LibraryThreads.h"
#include "passes/analysis/engine/RunThreads.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

namespace umguard::api {
namespace {

using libraries::CallbackTime;
using libraries::Resource;

/// The CPU reads the managed memory that an argument leads to, as it does the
/// pixels of an image behind a proxy. Only the head of each object is searched,
/// since that object may be one member of a larger one.
void readReachable(Call &C, unsigned Index) {
  constexpr std::int64_t HeadSize = 4 * PointerSize;
  const std::int64_t Declared =
      C.Site ? C.Site->getParamDereferenceableBytes(Index) : 0;
  llvm::SmallVector<Value, 8> Found{C.at(Index)};
  llvm::SmallDenseSet<ObjectId, 8> Seen;
  for (std::size_t Next = 0; Next < Found.size(); ++Next) {
    const Value Pointer = Found[Next];
    if (C.Mem.memoryKind(C.S, Pointer) == MemoryKind::Managed) {
      C.E.accesses().announce(C.S, {.Pointer = Pointer});
      C.Mem.havoc(C.S, Pointer);
      continue;
    }
    const std::int64_t Size =
        Next == 0 && Declared ? std::min(Declared, HeadSize) : HeadSize;
    for (std::int64_t At = 0; At + PointerSize <= Size; At += PointerSize)
      if (const Value Member = C.Mem.loadAt(C.S, Pointer, At);
          Member.isAddress() && Seen.insert(Member.Base).second)
        Found.push_back(Member);
  }
}

void copyOnCpu(Call &C) {
  const Value Size = C.has(Role::Size) || !C.Described.ValueSize
                         ? C.byteCount()
                         : Value::constant(*C.Described.ValueSize);
  const Value To = C.arg(Role::Destination);
  C.read(C.index(Role::Source), Size);
  C.write(C.index(Role::Destination), Size);
  if (C.has(Role::Source))
    C.Mem.copy(C.S, To, C.arg(Role::Source), Size);
  else
    C.Mem.fill(C.S, To,
               C.has(Role::Value) ? C.arg(Role::Value) : Value::constant(0),
               Size);
}

/// Like `Call::objects`, but what the call has `Created` is named by the
/// argument that receives it, or as `result`.
llvm::SmallVector<Value, 2> holders(Call &C, const libraries::Argument &Picked,
                                    const Value &Created) {
  if (Picked.Is == libraries::Argument::Result)
    return {C.Callee.hasStructRetAttr() ? C.at(0) : Created};
  llvm::SmallVector<Value, 2> Found = C.objects(Picked);
  if (C.has(Role::Allocated))
    std::ranges::replace(Found, C.arg(Role::Allocated), Created);
  return Found;
}

void bindObjects(Call &C, const Value &Created) {
  const libraries::Description &D = C.Described;
  if (D.has(Role::StreamReceiver))
    for (const Value &Object :
         holders(C, D.Roles.at(Role::StreamReceiver), Created))
      bindStream(C, Object, C.streamHandle());
  for (const libraries::Argument &Keeper : D.KeptBy)
    for (const Value &Object : holders(C, Keeper, Created))
      for (unsigned Index : C.Bound.kept())
        if (Index != C.index(Role::Allocated))
          keepPointer(C, Object, C.at(Index));
}

/// What the library itself keeps, it may use in any later call.
void letEscape(Call &C) {
  llvm::SmallVector<Value, 8> Kept;
  for (unsigned Index : C.Bound.kept())
    Kept.push_back(C.at(Index));
  // A GPU library keeps memory for its work, and not to hand it back.
  if (!C.Described.usesGpu())
    for (const Value &Pointer : Kept)
      C.E.handed().give(Pointer);
  if (!Kept.empty() && C.Described.KeptBy.empty())
    C.Mem.escape(C.S, Kept);
}

void setResult(Call &C) {
  for (unsigned Offset : C.Described.NullMembers)
    C.Mem.storeAt(C.S, C.at(0), Offset, Value::constant(0));
  if (C.has(Role::ResultIs))
    C.output(C.arg(Role::ResultIs));
  if (C.has(Role::ResultWithin))
    C.output(C.math().select(stableAnswer(C, {0, 1}),
                             C.math().add(C.arg(Role::ResultWithin),
                                          stableAnswer(C, {0, Range::Max})),
                             Value::constant(0)));
  if (C.Described.has(Role::ResultKeptBy)) {
    const llvm::SmallVector<Value> Kept =
        keptPointers(C, C.object(Role::ResultKeptBy));
    if (!Kept.empty())
      C.output(C.math().anyOf(Kept, Digest(C.Values.freshSymbol())));
    else if (C.Described.Allocates == Resource::None)
      C.output(C.Values.unknown());
  }
  if (C.Described.Returns == libraries::Returned::Stream)
    C.output(C.streamHandle());
}

/// `Given` is the handler, or a struct that begins with it.
void noteInterrupt(Call &C, const Value &Given) {
  if (!has(C.E.functions().anywhere(), Traits::Launches) ||
      !C.E.queue().sharesMemory())
    return;
  for (const Value &Address : C.Mem.targets(C.S, Given).Addresses) {
    const Value Target = C.Mem.kind(Address.Base) == ObjectKind::Function
                             ? Address
                             : C.Mem.load(C.S, Address);
    if (const auto *Handler =
            llvm::dyn_cast_or_null<llvm::Function>(C.Mem.declarationOf(Target));
        Handler && overlap(C.E.program().Pending[*Handler].Exposed,
                           Queues::Default | Queues::Created))
      C.E.gaps().add(GapKind::Unmodelled,
                     quoted(C.E.functions()[*Handler].Name.Qualified) +
                         " can run while GPU work is pending, and may use "
                         "managed memory without a wait");
  }
}

void runCallback(Call &C) {
  const Value Function = C.arg(Role::Callback);
  const Value Data = C.arg(Role::CallbackData);
  switch (C.Described.CallbackRuns) {
  case CallbackTime::Interrupt:
    noteInterrupt(C, Function);
    [[fallthrough]];
  case CallbackTime::Later:
  case CallbackTime::Launches:
  case CallbackTime::AnyThread:
    return C.E.callbacks().noteCall(C.S, &C.Callee, {Function, Data});
  case CallbackTime::Now:
    if (!Function.isNull())
      C.continueFrom(C.E.calls().call(C.S, Function, Data));
    return;
  case CallbackTime::Thread:
    return C.continueFrom(
        runThread(C.E, C.S, C.E.threads().create(), Function, Data));
  case CallbackTime::Stream:
    return queueHostFunction(C, Data);
  case CallbackTime::ThreadExit:
    if (C.E.threads().currentId())
      return C.E.threads().current().Destructors.push_back({Function, Data});
    [[fallthrough]];
  case CallbackTime::Exit:
    return C.E.callbacks().addExitHandler(C.S, {Function, Data});
  }
}

void runEventLoop(Call &C) {
  C.E.callbacks().noteDispatch(C.S);
  C.continueFrom(dispatchEvents(C.E, C.S, C.Callee));
}

} // namespace

void changeOutputs(Call &C) {
  for (unsigned Index : C.Bound.find(C.Described.MayChange))
    if (!C.Bound.pointsToConst(Index) &&
        C.Mem.memoryKind(C.S, C.at(Index)) == MemoryKind::Pageable)
      C.havoc(Index);
}

void accessFromCpu(Call &C) {
  for (unsigned Index : C.Bound.find(C.Described.CpuReaches))
    readReachable(C, Index);
  // The size of an allocation says nothing of the other arguments.
  const Value Size =
      C.Described.Allocates == Resource::None ? C.byteCount() : Value();
  for (const libraries::ArgumentAccess &Access : C.Bound.listedCpuAccesses()) {
    const bool ByGpu =
        C.Described.AcceptsDeviceMemory &&
        llvm::any_of(C.Mem.targets(C.S, C.at(Access.Index)).Addresses,
                     [&](const Value &V) {
                       return C.Mem.kind(V.Base) == ObjectKind::Device;
                     });
    if (Access.Reads && !ByGpu)
      C.read(Access.Index, Size);
    if (Access.Writes && !ByGpu)
      C.write(Access.Index, Size);
    if (!Access.Writes && !Access.MayWrite)
      continue;
    if (std::optional<std::int64_t> Bytes = C.S.Path.constant(Size))
      C.Mem.havoc(C.S, C.at(Access.Index), Bytes);
    else
      C.havoc(Access.Index);
  }
}

Value stableAnswer(Call &C, Range Bounds) {
  Digest Key(&C.Callee);
  for (const Value &Argument : C.Args) {
    Key.add(Argument);
    for (const Value &Address : C.Mem.targets(C.S, Argument).Addresses)
      Key.add(C.Mem.object(C.S, Address.Base).Version);
  }
  return C.Values.derived(Key, Bounds);
}

void applyDescription(Call &C) {
  const libraries::Description &D = C.Described;
  if (!D.Keeps && D.KeptBy.empty())
    C.E.callbacks().noteCall(C.S, &C.Callee, C.Args);
  if (!D.Keeps)
    C.havocArguments();
  else if (C.Callee.hasStructRetAttr())
    C.havoc(0);
  changeOutputs(C);
  accessFromCpu(C);
  if (!D.Launches && C.has(Role::Destination))
    copyOnCpu(C);

  bindObjects(C, D.Allocates == Resource::None ? Value() : allocate(C));

  if (D.transfers())
    transfer(C, copyFromArguments(C));
  else if (D.Launches)
    launchLibraryWork(C);
  else
    wait(C);
  if (C.has(Role::Freed))
    deallocate(C);

  letEscape(C);
  setResult(C);
  if (C.has(Role::Callback))
    runCallback(C);
  else if (D.RunsCallbacks)
    runEventLoop(C);
  else
    affectThreads(C);
  if (D.CallbackRuns == CallbackTime::AnyThread)
    addLibraryThreads(C.E, C.S);
}

} // namespace umguard::api
