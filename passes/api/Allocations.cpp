// CUDA's allocation calls.
//
// Letters: o receives the pointer, p is the pointer, n its size, f flags,
// P a memory pool, S a stream.

#include "passes/api/Call.h"
#include "passes/rules/Checks.h"

namespace umguard {
namespace {

constexpr std::int64_t InvalidValue = 1;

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

void mallocManaged(Call &C) {
  const std::int64_t Flags = C.has('f') ? C.number('f').value_or(0) : 1;
  if (Flags == static_cast<std::int64_t>(AttachKind::Single)) {
    C.Result = Value::constant(InvalidValue);
    return;
  }
  const bool ForHost = Flags == static_cast<std::int64_t>(AttachKind::Host);
  allocateManaged(
      C, C.arg('n'), ForHost ? AttachKind::Host : AttachKind::Global,
      [&](const Value &Pointer) {
        C.output('o', Pointer);
        if (C.has('f') && !C.number('f'))
          C.M.Mem.editObject(C.S, Pointer.Base).VagueAttachment = true;
      });
}

void mallocDevice(Call &C) {
  const ObjectId Id =
      C.create({.Kind = ObjectKind::Device, .Pooled = C.has('S')}, C.arg('n'),
               unknownBytes(C.M.Values));
  C.scrambleArguments();
  C.output('o', Value::address(Id));
  if (C.has('S'))
    submitPassive(C.S, C.stream());
}

/// A pool's handle holds its `cudaMemAllocationType`.
void createPool(Call &C) {
  const Value Pool = Value::address(C.create({.Kind = ObjectKind::Handle}));
  C.M.Mem.store(C.S, Pool,
                C.has('p') ? C.M.Mem.load(C.S, C.arg('p'), 4) : C.Args.back(),
                4);
  C.output('o', Pool);
}

void mallocFromPool(Call &C) {
  constexpr std::int64_t ManagedType = 2;
  if (C.S.Path.constant(C.M.Mem.load(C.S, C.arg('P'), 4)) != ManagedType) {
    mallocDevice(C);
    return;
  }
  allocateManaged(C, C.arg('n'), AttachKind::Global, [&](const Value &Pointer) {
    C.M.Mem.info(Pointer.Base).Pooled = true;
    C.output('o', Pointer);
  });
}

void mallocPinned(Call &C) {
  C.output('o',
           Value::address(C.create({.Kind = ObjectKind::Pinned}, C.arg('n'))));
}

void freeAsync(Call &C) {
  submitPassive(C.S, C.stream());
  markFreed(C, C.arg('p'));
  noteNoWait(C.M, C.S, quoted(C.name()) + " does not wait");
}

void freePinned(Call &C) {
  checkDeallocation(C.M, C.S, C.arg('p'), C.name(), MemoryKind::Pinned);
  noteNoWait(C.M, C.S, quoted(C.name()) + " is not documented to wait");
}

void registerHost(Call &C) {
  for (const Value &Address : C.M.Mem.targets(C.S, C.arg('p')).Addresses)
    C.M.Mem.editObject(C.S, Address.Base).Registered = C.has('n');
}

void pointerAttributes(Call &C) {
  // The values of `cudaMemoryType`, in the order of `MemoryKind`.
  constexpr std::array<std::int64_t, 5> Types{-1, 0, 1, 2, 3};
  constexpr std::int64_t Size = 24;
  C.M.Mem.scramble(C.S, C.arg('o'), Size);
  C.output('o',
           C.math().map(
               C.arg('p'),
               [&](const Value &Pointer) {
                 const std::int64_t Type =
                     Types[static_cast<int>(C.M.Mem.memoryKind(C.S, Pointer))];
                 return Type < 0 ? C.M.Values.derived(Digest(&C.Model, Pointer),
                                                      {0, 3})
                                 : Value::constant(Type);
               }),
           4);
  if (C.M.Mem.memoryKind(C.S, C.arg('p')) == MemoryKind::Managed ||
      C.M.Mem.memoryKind(C.S, C.arg('p')) == MemoryKind::Pinned)
    for (std::int64_t Offset : {PointerSize, 2 * PointerSize})
      C.M.Mem.storeAt(C.S, C.arg('o'), Offset, C.arg('p'));
}

void samePointer(Call &C) { C.output('o', C.arg('p')); }

constexpr Row Rows[] = {
    {"cudaMallocManaged cuMemAllocManaged", mallocManaged, "onf",
     Traits::Allocates | Traits::MakesManaged},
    {"cudaMalloc cuMemAlloc", mallocDevice, "on"},
    {"cudaMallocPitch cuMemAllocPitch cudaMalloc3D", mallocDevice, "o"},
    {"cudaMallocAsync cuMemAllocAsync", mallocDevice, "onS"},
    {"cudaMallocFromPoolAsync cuMemAllocFromPoolAsync", mallocFromPool, "onPS",
     Traits::Allocates | Traits::MakesManaged},
    {"cudaMemPoolCreate cuMemPoolCreate", createPool, "op"},
    {"cudaMemGetDefaultMemPool cudaMemGetMemPool cuMemGetDefaultMemPool",
     createPool, "o"},
    {"cudaMallocHost cudaHostAlloc cuMemAllocHost cuMemHostAlloc", mallocPinned,
     "on"},
    {"cudaFree cuMemFree", [](Call &C) { freeDeviceMemory(C, C.arg('p')); },
     "p", Traits::Frees},
    {"cudaFreeAsync cuMemFreeAsync", freeAsync, "pS", Traits::Frees},
    {"cudaFreeArray cudaFreeMipmappedArray cuArrayDestroy",
     [](Call &C) { doubtPending(C.M, C.S, quoted(C.name())); }},
    {"cudaFreeHost cuMemFreeHost", freePinned, "p"},
    {"cudaHostRegister cuMemHostRegister", registerHost, "pn"},
    {"cudaHostUnregister cuMemHostUnregister", registerHost, "p"},
    {"cudaHostGetDevicePointer cuMemHostGetDevicePointer cudaGetSymbolAddress "
     "cudaGetFuncBySymbol cudaGetKernel __cudaGetKernel cuKernelGetFunction",
     samePointer, "op"},
    {"cudaPointerGetAttributes", pointerAttributes, "op"},
};

} // namespace

void allocateManaged(Call &C, const Value &Size, AttachKind Attach,
                     llvm::function_ref<void(const Value &)> Deliver) {
  const ObjectId Id =
      C.create({.Kind = ObjectKind::Managed, .Attach = Attach}, Size);
  C.S.editGpu().release(Id);
  C.M.Callbacks.Building = true;
  C.M.AllocationSites.insert(C.M.Stack.location(C.M.Stack.here()));
  C.M.Trace.add(
      C.S, trace::EventKind::Allocate, C.name(),
      DeviceUse{.Object = Id, .Reads = false, .Writes = false, .Offset = 0});
  Deliver(Value::address(Id));
  checkOversubscription(C.M, C.S, Id);
  checkFallback(C.M, C.S, C.M.Mem.info(Id).Device);
  noteNoWait(C.M, C.S,
             quoted(C.name()) + " does not wait, and what it allocates belongs "
                                "to the GPU while that is active");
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

llvm::ArrayRef<Row> allocationRows() { return Rows; }

} // namespace umguard
