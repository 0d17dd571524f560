// Allocating and freeing: memory of every kind, streams, events and handles.

#include "passes/api/Effects.h"

namespace umguard::api {
namespace {

using libraries::Resource;

/// The calls that have pinned or unpinned the host's memory. A path that skips
/// one stays apart.
struct Registrations : PathFact {
  static constexpr bool KeepsPathsApart = true;
  std::set<ContextId> Calls;

  bool operator==(const Registrations &) const = default;
};

void announceRelease(Call &C, const Value &Pointer, MemoryKind Expects) {
  C.announce(&Observer::onRelease, Release{C.name(), Pointer, Expects});
}

/// Whether one of the targets of `Pointer` is freed, once that has been.
Value freedThrough(Call &C, const Value &Pointer, ObjectId Target) {
  const ObjectState &Object = C.Mem.object(C.S, Target);
  const Enclosing &Around = C.E.stack().enclosing();
  const bool IsInStep = comesFromSummary(C.Values, Pointer);
  // A pointer that an earlier iteration left behind may lead there too.
  auto Perhaps = [&] {
    return Value::symbol(
        C.Values.addSymbol({.Bounds = {0, 1},
                            .Trust = Confidence::knownIf(Around.Path.certain()),
                            .MayDangle = IsInStep}));
  };
  const Range Exact = IsInStep ? Range() : exactCases(C.Values, Pointer);
  if (!Around.Path.certain() || Pointer.Is != Value::Choice || Exact.empty() ||
      ((Object.IsSummary || Around.InLoopSummary) && !IsInStep))
    return Perhaps();
  llvm::SmallVector<Value, 4> Cases;
  for (const auto &[Index, One] :
       llvm::enumerate(C.Values.alternatives(Pointer)))
    Cases.push_back(One.Base != Target      ? Value::constant(0)
                    : Exact.contains(Index) ? Value::constant(1)
                                            : C.Values.unknown({0, 1}));
  return C.math().select(C.Values.choice(Pointer.Symbol, Cases),
                         Object.IsSummary ? Perhaps() : Value::constant(1),
                         Object.Freed);
}

void markFreed(Call &C, const Value &Pointer) {
  announceRelease(C, Pointer, MemoryKind::Managed);
  const Targets All = C.Mem.targets(C.S, Pointer);
  if (!All.only() && C.E.stack().enclosing().Path.certain())
    C.S.FreedChoice = Pointer;
  for (const Value &Address : All.Addresses) {
    const ObjectKind Kind = C.Mem.kind(Address.Base);
    if (Kind != ObjectKind::Managed && Kind != ObjectKind::Device)
      continue;
    C.E.callbacks().noteRelease();
    ObjectState &Object = C.Mem.editObject(C.S, Address.Base);
    Object.FreedAt = C.E.stack().here();
    Object.FreedBy = C.E.stack().enclosing().Receiver.value_or(Container());
    if (!All.only() || Object.IsSummary ||
        !C.E.stack().enclosing().Path.certain()) {
      Object.Freed = freedThrough(C, Pointer, Address.Base);
      continue;
    }
    Object.Freed = Value::constant(1);
    Object.Bytes = {};
    if (Kind == ObjectKind::Managed) {
      C.S.editGpu().release(Address.Base);
      noteFreeInRecovery(C);
    }
  }
}

Value newManaged(Call &C, AttachKind Attach) {
  const ObjectId Id =
      C.create({.Kind = ObjectKind::Managed, .Attach = Attach}, C.byteCount());
  C.S.editGpu().release(Id);
  C.E.callbacks().noteAllocation();
  addToCurrentContext(C, Value::address(Id));
  C.S.FreedChoice = {};
  return Value::address(Id);
}

/// This comes after the pointer has been stored, which may itself be an access.
void announceManaged(Call &C, const Value &Pointer) {
  C.announce(&Observer::onAllocation, C.name(), Pointer.Base);
  C.noteNoWait(quoted(C.name()) +
               " does not wait, and what it allocates belongs "
               "to the GPU while that is active");
}

Value newObject(Call &C, Resource Kind) {
  const bool OnStream = C.has(Role::Stream);
  switch (Kind) {
  case Resource::Managed:
    return newManaged(C, AttachKind::Global);
  case Resource::Pooled:
    if (isManagedPool(C, C.arg(Role::Subject))) {
      const Value Pointer = newManaged(C, AttachKind::Global);
      C.Mem.info(Pointer.Base).Pooled = true;
      return Pointer;
    }
    [[fallthrough]];
  case Resource::Device:
    if (OnStream)
      WorkQueue::submitPassive(C.S, C.stream());
    return Value::address(
        C.create({.Kind = ObjectKind::Device, .Pooled = OnStream},
                 C.byteCount(), unknownBytes(C.Values)));
  case Resource::ManagedPool:
    return newManagedPool(C);
  case Resource::Pinned:
    return Value::address(
        C.create({.Kind = ObjectKind::Pinned}, C.byteCount()));
  case Resource::Host:
    return Value::address(C.create({.Kind = ObjectKind::Heap}, C.byteCount()));
  case Resource::Stream: {
    const bool NonBlocking = C.number(Role::Flags).value_or(0) & 1;
    return Value::address(
        C.create({.Kind = ObjectKind::Stream,
                  .Ordering = NonBlocking ? StreamKind::NonBlocking
                                          : StreamKind::Blocking}));
  }
  case Resource::Event:
    return Value::address(C.create({.Kind = ObjectKind::Handle}));
  case Resource::Handle:
    // Zeros give it the default stream and the host's pointer mode.
    return Value::address(
        C.create({.Kind = ObjectKind::Handle}, {}, Value::constant(0)));
  case Resource::None:
    break;
  }
  return {};
}

void freeHostMemory(Call &C, const Value &Pointer) {
  announceRelease(C, Pointer, MemoryKind::Pageable);
  const Targets All = C.Mem.targets(C.S, Pointer);
  if (const Value *Only = All.only();
      Only && C.Mem.kind(Only->Base) == ObjectKind::Heap &&
      !C.Mem.object(C.S, Only->Base).IsSummary)
    C.S.Heap.edit(Only->Base) = {};
}

void freeDeviceMemory(Call &C, const Value &Pointer) {
  if (C.S.Path.truth(Pointer) == false) {
    C.noteNoWait(quoted(C.name()) + " of a null pointer does not wait");
    return;
  }
  // The call fails, and does nothing, for what is not the start of an
  // allocation.
  if (Pointer.isAddress() && C.Mem.kind(Pointer.Base) != ObjectKind::External &&
      ((!Pointer.Symbol && Pointer.Offset != 0) ||
       C.Mem.info(Pointer.Base).Declaration)) {
    announceRelease(C, Pointer, MemoryKind::Managed);
    C.noteNoWait(quoted(C.name()) + " fails here, and does not wait");
    return;
  }
  const bool Pooled = Pointer.isAddress() && C.Mem.info(Pointer.Base).Pooled;
  if (Pooled || C.E.options().Machine.Strict)
    C.noteNoWait(quoted(C.name()) +
                 (Pooled ? " of pool memory does not wait"
                         : " waits only by custom, which --strict distrusts"));
  else
    C.E.waits().forDevice(C.S, currentDevice(C.Mem, C.S), C.asWait());
  markFreed(C, Pointer);
}

} // namespace

Value allocate(Call &C, Resource Kind) {
  const Value Pointer = newObject(C, Kind);
  C.output(Pointer, C.Described.ValueSize.value_or(PointerSize));
  if (Pointer.isAddress() && C.Mem.kind(Pointer.Base) == ObjectKind::Managed)
    announceManaged(C, Pointer);
  return Pointer;
}

void deallocate(Call &C) {
  const Value Pointer = C.arg(Role::Freed);
  switch (C.Described.Frees) {
  case Resource::Managed:
  case Resource::Device:
  case Resource::Pooled:
    return freeDeviceMemory(C, Pointer);
  case Resource::Pinned:
    announceRelease(C, Pointer, MemoryKind::Pinned);
    return C.noteNoWait(quoted(C.name()) + " is not documented to wait");
  case Resource::Host:
    return freeHostMemory(C, Pointer);
  case Resource::Stream:
    return destroyStream(C, Pointer);
  case Resource::Event:
    return destroyEvent(C, Pointer);
  case Resource::ManagedPool:
  case Resource::Handle:
  case Resource::None:
    return;
  }
}

void destroyWithContext(Call &C, ObjectId Memory) {
  if (C.S.Path.truth(C.Mem.object(C.S, Memory).Freed) != false)
    return;
  ObjectState &Destroyed = C.Mem.editObject(C.S, Memory);
  Destroyed.Freed = Value::constant(1);
  Destroyed.FreedAt = C.E.stack().here();
  Destroyed.Reset = true;
  C.S.editGpu().release(Memory);
}

void handleMallocManaged(Call &C) {
  const std::int64_t Flags =
      C.has(Role::Flags) ? C.number(Role::Flags).value_or(0) : 1;
  if (Flags == static_cast<std::int64_t>(AttachKind::Single)) {
    C.Result = Value::constant(InvalidValue);
    return;
  }
  const bool ForHost = Flags == static_cast<std::int64_t>(AttachKind::Host);
  const Value Pointer =
      newManaged(C, ForHost ? AttachKind::Host : AttachKind::Global);
  C.output(Pointer);
  if (C.has(Role::Flags) && !C.number(Role::Flags))
    C.Mem.editObject(C.S, Pointer.Base).Attachment = Confidence::may();
  announceManaged(C, Pointer);
}

void handleFreeAsync(Call &C) {
  WorkQueue::submitPassive(C.S, C.stream());
  markFreed(C, C.arg(Role::Freed));
  C.noteNoWait(quoted(C.name()) + " does not wait");
}

void handleExportMemory(Call &C) {
  C.announce(&Observer::onExport, C.name(), C.arg(Role::Memory));
  applyDescription(C);
}

void handleSymbolAddress(Call &C) {
  for (const Value &Address :
       C.Mem.targets(C.S, C.arg(Role::ResultIs)).Addresses)
    C.Mem.info(Address.Base).HasDeviceAddress = true;
  C.output(C.arg(Role::ResultIs));
}

/// Only the call that registers memory has a size.
void handleRegisterHost(Call &C) {
  Registrations Now = C.S.Facts.get<Registrations>();
  for (const Value &Address : C.Mem.targets(C.S, C.arg(Role::Memory)).Addresses)
    C.Mem.editObject(C.S, Address.Base).Registered = C.has(Role::Size);
  // The rounds of a loop that registers many buffers must still merge.
  if (C.E.stack().enclosing().Loops)
    return;
  Now.Calls.insert(C.E.stack().callPath(C.E.stack().here()));
  C.S.Facts.set(std::move(Now));
}

} // namespace umguard::api
