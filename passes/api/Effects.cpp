// Carries out a description's data, in the order that docs/libraries.md gives.

#include "passes/api/Effects.h"
#include "passes/analysis/engine/RunThreads.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

using libraries::CallbackTime;
using libraries::Resource;

void changeOutputs(Call &C) {
  for (unsigned Index : C.Bound.find(C.Described.MayChange))
    if (C.Mem.memoryKind(C.S, C.at(Index)) == MemoryKind::Pageable)
      C.havoc(Index);
}

void copyOnCpu(Call &C) {
  const Value Size = C.byteCount();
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

/// The objects that `Picked` names. What the call has `Created` is named by the
/// argument that receives it, or as `result`.
llvm::SmallVector<Value, 2> objects(Call &C, const libraries::Argument &Picked,
                                    const Value &Created) {
  if (Picked.Is == libraries::Argument::Result)
    return {Created};
  llvm::SmallVector<Value, 2> Found;
  for (unsigned Index : C.Bound.find(Picked))
    Found.push_back(Index == C.index(Role::Allocated) ? Created : C.at(Index));
  return Found;
}

void bindObjects(Call &C, const Value &Created) {
  const libraries::Description &D = C.Described;
  if (D.has(Role::StreamReceiver))
    for (const Value &Object :
         objects(C, D.Roles.at(Role::StreamReceiver), Created))
      bindStream(C, Object, C.streamHandle());
  for (const libraries::Argument &Keeper : D.KeptBy)
    for (const Value &Object : objects(C, Keeper, Created))
      for (unsigned Index : C.Bound.kept())
        if (Index != C.index(Role::Allocated))
          keepPointer(C, Object, C.at(Index));
}

/// What the library itself keeps, it may use in any later call.
void letEscape(Call &C) {
  if (!C.Described.KeptBy.empty())
    return;
  llvm::SmallVector<Value, 8> Kept;
  for (unsigned Index : C.Bound.kept())
    Kept.push_back(C.at(Index));
  if (!Kept.empty())
    C.Mem.escape(C.S, Kept);
  if (!C.Described.Keeps)
    C.E.callbacks().noteCall(C.S, C.Args);
}

void setResult(Call &C) {
  if (C.has(Role::ResultIs))
    C.output(C.arg(Role::ResultIs));
  if (C.has(Role::ResultWithin))
    C.output(C.math().select(stableAnswer(C, {0, 1}),
                             C.math().add(C.arg(Role::ResultWithin),
                                          stableAnswer(C, {0, Range::Max})),
                             Value::constant(0)));
  if (C.has(Role::ResultKeptBy)) {
    const llvm::SmallVector<Value> Kept =
        keptPointers(C, C.arg(Role::ResultKeptBy));
    C.output(Kept.empty()
                 ? C.Values.unknown()
                 : C.math().anyOf(Kept, Digest(C.Values.freshSymbol())));
  }
  if (C.has(Role::StreamSource))
    C.output(boundStream(C, C.arg(Role::StreamSource)));
}

void runCallback(Call &C) {
  const Value Function = C.arg(Role::Callback);
  const Value Data = C.arg(Role::CallbackData);
  switch (C.Described.CallbackRuns) {
  case CallbackTime::Later:
    return C.E.callbacks().noteCall(C.S, {Function, Data});
  case CallbackTime::Now:
    if (!Function.isNull())
      C.continueFrom(C.E.calls().call(C.S, Function, Data));
    return;
  case CallbackTime::Thread:
    return C.continueFrom(
        runThread(C.E, C.S, C.E.threads().create(), Function, Data));
  case CallbackTime::Stream:
    return queueHostFunction(C, Data);
  case CallbackTime::Exit:
    return C.E.callbacks().addExitHandler({Function, Data});
  }
}

} // namespace

void accessFromCpu(Call &C) {
  // The size of an allocation says nothing of the other arguments.
  const Value Size =
      C.Described.Allocates == Resource::None ? C.byteCount() : Value();
  for (const libraries::ArgumentAccess &Access : C.Bound.listedCpuAccesses()) {
    if (Access.Reads)
      C.read(Access.Index, Size);
    if (Access.Writes)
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
  else
    affectThreads(C);
}

} // namespace umguard::api
