// Allocating and freeing: memory of every kind, streams, events and handles.

#include "passes/api/Effects.h"
#include "passes/rules/Checks.h"

namespace umguard::api {
namespace {

using libraries::Resource;

void markFreed(Call &C, const Value &Pointer) {
  const Targets All = C.M.Mem.targets(C.S, Pointer);
  std::vector<DeviceUse> Uses;
  addUses(C.M, C.S, Pointer, {.Reads = false, .Writes = false}, Uses);
  C.M.Trace.add(C.S, trace::EventKind::Free, C.name(), Uses);
  for (const Value &Address : All.Addresses) {
    const ObjectKind Kind = C.M.Mem.kind(Address.Base);
    if (Kind != ObjectKind::Managed && Kind != ObjectKind::Device)
      continue;
    C.M.Callbacks.Building = false;
    ObjectState &Object = C.M.Mem.editObject(C.S, Address.Base);
    if (!All.only() || Object.Many || C.M.Guessing) {
      Object.Freed = C.M.Values.unknown({0, 1});
      continue;
    }
    Object.Freed = Value::constant(1);
    Object.FreedAt = C.M.Stack.here();
    Object.Bytes = {};
    if (Kind == ObjectKind::Managed)
      C.S.editGpu().release(Address.Base);
  }
}

Value newManaged(Call &C, AttachKind Attach) {
  const ObjectId Id =
      C.create({.Kind = ObjectKind::Managed, .Attach = Attach}, C.byteCount());
  C.S.editGpu().release(Id);
  C.M.Callbacks.Building = true;
  C.M.AllocationSites.insert(C.M.Stack.location(C.M.Stack.here()));
  C.M.Trace.add(
      C.S, trace::EventKind::Allocate, C.name(),
      DeviceUse{.Object = Id, .Reads = false, .Writes = false, .Offset = 0});
  return Value::address(Id);
}

/// This comes after the pointer has been stored, which may itself be an access.
void announceManaged(Call &C, const Value &Pointer) {
  checkOversubscription(C.M, C.S, Pointer.Base);
  checkFallback(C.M, C.S, C.M.Mem.info(Pointer.Base).Device);
  noteNoWait(C.M, C.S,
             quoted(C.name()) + " does not wait, and what it allocates belongs "
                                "to the GPU while that is active");
}

/// A pool's handle holds its `cudaMemAllocationType`.
bool isManagedPool(Call &C, const Value &Pool) {
  constexpr std::int64_t ManagedType = 2;
  return C.S.Path.constant(C.M.Mem.load(C.S, Pool, 4)) == ManagedType;
}

Value newObject(Call &C, Resource Kind) {
  const bool OnStream = C.has(Role::Stream);
  switch (Kind) {
  case Resource::Managed:
    return newManaged(C, AttachKind::Global);
  case Resource::Pooled:
    if (isManagedPool(C, C.arg(Role::Subject))) {
      const Value Pointer = newManaged(C, AttachKind::Global);
      C.M.Mem.info(Pointer.Base).Pooled = true;
      return Pointer;
    }
    [[fallthrough]];
  case Resource::Device:
    if (OnStream)
      submitPassive(C.S, C.stream());
    return Value::address(
        C.create({.Kind = ObjectKind::Device, .Pooled = OnStream},
                 C.byteCount(), unknownBytes(C.M.Values)));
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
  checkDeallocation(C.M, C.S, Pointer, C.name(), MemoryKind::Pageable);
  const Targets All = C.M.Mem.targets(C.S, Pointer);
  if (const Value *Only = All.only();
      Only && C.M.Mem.kind(Only->Base) == ObjectKind::Heap &&
      !C.M.Mem.object(C.S, Only->Base).Many)
    C.S.Heap.edit(Only->Base) = {};
}

void freeDeviceMemory(Call &C, const Value &Pointer) {
  if (C.S.Path.truth(Pointer) == false) {
    noteNoWait(C.M, C.S, quoted(C.name()) + " of a null pointer does not wait");
    return;
  }
  checkDeallocation(C.M, C.S, Pointer, C.name(), MemoryKind::Managed);
  checkDoubleFree(C.M, C.S, Pointer, C.name());
  const bool Pooled = Pointer.isAddress() && C.M.Mem.info(Pointer.Base).Pooled;
  if (Pooled || C.M.Options.Strict)
    noteNoWait(C.M, C.S,
               quoted(C.name()) +
                   (Pooled
                        ? " of pool memory does not wait"
                        : " waits only by custom, which --strict distrusts"));
  else
    waitForDevice(C.M, C.S, currentDevice(C.M, C.S), C.name());
  markFreed(C, Pointer);
}

} // namespace

Value allocate(Call &C) {
  const Value Pointer = newObject(C, C.Described.Allocates);
  C.output(Pointer, C.Described.ValueSize);
  if (Pointer.isAddress() && C.M.Mem.kind(Pointer.Base) == ObjectKind::Managed)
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
    checkDeallocation(C.M, C.S, Pointer, C.name(), MemoryKind::Pinned);
    return noteNoWait(C.M, C.S,
                      quoted(C.name()) + " is not documented to wait");
  case Resource::Host:
    return freeHostMemory(C, Pointer);
  case Resource::Stream:
    return destroyStream(C, Pointer);
  case Resource::Event:
    return destroyEvent(C, Pointer);
  case Resource::Handle:
  case Resource::None:
    return;
  }
}

void handleMallocManaged(Call &C) {
  const std::int64_t Flags =
      C.has(Role::Flags) ? C.number(Role::Flags).value_or(0) : 1;
  if (Flags == static_cast<std::int64_t>(AttachKind::Single)) {
    constexpr std::int64_t InvalidValue = 1;
    C.Result = Value::constant(InvalidValue);
    return;
  }
  const bool ForHost = Flags == static_cast<std::int64_t>(AttachKind::Host);
  const Value Pointer =
      newManaged(C, ForHost ? AttachKind::Host : AttachKind::Global);
  C.output(Pointer);
  if (C.has(Role::Flags) && !C.number(Role::Flags))
    C.M.Mem.editObject(C.S, Pointer.Base).VagueAttachment = true;
  announceManaged(C, Pointer);
}

void handleCreatePool(Call &C) {
  const Value Pool = Value::address(C.create({.Kind = ObjectKind::Handle}));
  C.M.Mem.store(C.S, Pool,
                C.has(Role::Parameters)
                    ? C.M.Mem.load(C.S, C.arg(Role::Parameters), 4)
                    : C.arg(Role::Value),
                4);
  C.output(Pool);
}

void handleFreeAsync(Call &C) {
  submitPassive(C.S, C.stream());
  markFreed(C, C.arg(Role::Freed));
  noteNoWait(C.M, C.S, quoted(C.name()) + " does not wait");
}

void handleRegisterHost(Call &C) {
  for (const Value &Address :
       C.M.Mem.targets(C.S, C.arg(Role::Memory)).Addresses)
    C.M.Mem.editObject(C.S, Address.Base).Registered = C.has(Role::Size);
}

void handlePointerAttributes(Call &C) {
  // The values of `cudaMemoryType`, in the order of `MemoryKind`.
  constexpr std::array<std::int64_t, 5> Types{-1, 0, 1, 2, 3};
  constexpr std::int64_t Size = 24;
  C.M.Mem.scramble(C.S, C.arg(Role::Output), Size);
  C.output(C.math().map(
               C.arg(Role::Memory),
               [&](const Value &Pointer) {
                 const std::int64_t Type =
                     Types[static_cast<int>(C.M.Mem.memoryKind(C.S, Pointer))];
                 return Type < 0 ? C.M.Values.derived(
                                       Digest(&C.Described, Pointer), {0, 3})
                                 : Value::constant(Type);
               }),
           4);
  if (C.M.Mem.memoryKind(C.S, C.arg(Role::Memory)) == MemoryKind::Managed ||
      C.M.Mem.memoryKind(C.S, C.arg(Role::Memory)) == MemoryKind::Pinned)
    for (std::int64_t Offset : {PointerSize, 2 * PointerSize})
      C.M.Mem.storeAt(C.S, C.arg(Role::Output), Offset, C.arg(Role::Memory));
}

} // namespace umguard::api
