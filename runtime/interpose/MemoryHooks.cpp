// Allocation, and what the driver says of a pointer.

#include "runtime/interpose/Hook.h"

#include <cstring>

namespace umguard {
namespace {

using Attribute = cu::PointerAttribute;

/// Nothing if the driver's own answers about the pointer are right.
std::optional<AllocationInfo> lookUp(Runtime &R, Address Pointer) {
  return R.target().Store.Emulated ? R.find(Pointer) : std::nullopt;
}

/// A pointer of which the driver knows as little as it would of a freed one.
Address askedFor(Address Pointer, const std::optional<AllocationInfo> &Memory) {
  static const char Ordinary = 0;
  return Memory && Memory->Freed ? addressOf(&Ordinary) : Pointer;
}

/// Corrects the driver's answer to that for managed memory. False if it needs
/// no correction.
bool answer(void *Out, Attribute Which, Address Pointer,
            const AllocationInfo &Memory) {
  auto Store = [&](auto Value) {
    std::memcpy(Out, &Value, sizeof Value);
    return true;
  };
  switch (Which) {
  case Attribute::OwningContext:
    return Store(Memory.Where.Owner);
  case Attribute::Type:
    return Store(cu::MemoryType::Device);
  case Attribute::DevicePointer:
  case Attribute::HostPointer:
    return Store(Pointer);
  // Callers disagree on a flag's width. The driver has cleared its other bytes.
  case Attribute::SyncMemops:
  case Attribute::IsManaged:
  case Attribute::Mapped:
    return Store(true);
  case Attribute::BufferId:
    return Store(Memory.Memory.Id | std::uint64_t(1) << 62);
  case Attribute::DeviceOrdinal:
    return Store(Memory.Where.Device);
  case Attribute::RangeStart:
    return Store(Memory.Bytes.Begin);
  case Attribute::RangeSize:
    return Store(Memory.Bytes.size());
  default:
    return false;
  }
}

cu::Result getAttribute(Call C, void *Out, Attribute Which, Address Pointer) {
  const std::optional<AllocationInfo> Memory = lookUp(C.R, Pointer);
  const cu::Result Status = C(Out, Which, askedFor(Pointer, Memory));
  return Out && Memory && !Memory->Freed && answer(Out, Which, Pointer, *Memory)
             ? cu::Success
             : Status;
}

cu::Result getAttributes(Call C, unsigned Count, Attribute *Which, void **Out,
                         Address Pointer) {
  const std::optional<AllocationInfo> Memory = lookUp(C.R, Pointer);
  const cu::Result Status = C(Count, Which, Out, askedFor(Pointer, Memory));
  if (Status == cu::Success && Memory && !Memory->Freed)
    for (unsigned I = 0; I < Count; ++I)
      answer(Out[I], Which[I], Pointer, *Memory);
  return Status;
}

cu::Result setAttribute(Call C, const void *Value, Attribute Which,
                        Address Pointer) {
  return lookUp(C.R, Pointer) && Which == Attribute::SyncMemops
             ? cu::Success
             : C(Value, Which, Pointer);
}

cu::Result getRange(Call C, Address *Start, std::size_t *Bytes,
                    Address Pointer) {
  const std::optional<AllocationInfo> Memory = lookUp(C.R, Pointer);
  if (!Memory || Memory->Freed)
    return C(Start, Bytes, askedFor(Pointer, Memory));
  if (Start)
    *Start = Memory->Bytes.Begin;
  if (Bytes)
    *Bytes = Memory->Bytes.size();
  return cu::Success;
}

cu::Result getDevicePointer(Call C, Address *Out, Address Pointer,
                            unsigned Flags) {
  if (!Out || !lookUp(C.R, Pointer))
    return viaLocal(C, Out, Pointer, Flags);
  *Out = Pointer;
  return cu::Success;
}

/// The driver refuses these for managed memory, but would not for a backing.
template <typename... Rest>
cu::Result refuseManaged(Call C, Address Pointer, Rest... Others) {
  return lookUp(C.R, Pointer) ? cu::InvalidValue : C(Pointer, Others...);
}

cu::Result exportMemory(Call C, void *Out, Address Pointer) {
  if (C.R.allocator().rejectExport(Pointer))
    return cu::InvalidValue;
  C.unsupported("IPC: the GPU work of other processes is unknown");
  return C(Out, Pointer);
}

cu::Result exportEvent(Call C, void *Out, cu::Event Event) {
  C.unsupported("IPC: a wait in another process proves nothing in this one");
  return C(Out, Event);
}

struct IpcHandle {
  char Bytes[64];
};

template <typename... Rest>
cu::Result importHandle(Call C, void *Out, IpcHandle Handle, Rest... Others) {
  C.unsupported("IPC: the GPU work of other processes is unknown");
  return C(Out, Handle, Others...);
}

cu::Result allocate(Call C, Address *Out, std::size_t Bytes) {
  Address Start = 0;
  const cu::Result Status = C.R.deviceMemory().allocate(
      Bytes, Start, [&] { return C(Out ? &Start : nullptr, Bytes); });
  if (Status == cu::Success)
    C.R.deviceMemory().added(Range::sized(Start, Bytes), BlockKind::Device);
  if (Out)
    *Out = Start;
  return Status;
}

cu::Result allocatePitched(Call C, Address *Out, std::size_t *PitchOut,
                           std::size_t Width, std::size_t Height,
                           unsigned Element) {
  if (!Out || !PitchOut)
    return C(Out, PitchOut, Width, Height, Element);
  Address Start = 0;
  std::size_t Pitch = 0;
  const cu::Result Status =
      C.R.deviceMemory().allocate(Width * Height, Start, [&] {
        return C(&Start, &Pitch, Width, Height, Element);
      });
  if (Status == cu::Success)
    C.R.deviceMemory().added(Range::sized(Start, Pitch * Height),
                             BlockKind::Device);
  *Out = Start;
  *PitchOut = Pitch;
  return Status;
}

/// The stream is the last of the others.
template <typename... Rest>
cu::Result allocateAsync(Call C, Address *Out, std::size_t Bytes,
                         Rest... Others) {
  const StreamArgument On =
      C.stream(std::get<sizeof...(Rest) - 1>(std::tie(Others...)));
  const cu::Result Status = C.R.ordering().enqueuePassive(
      On, [&] { return viaLocal(C, Out, Bytes, Others...); });
  if (Status == cu::Success)
    C.R.deviceMemory().added(Range::sized(*Out, Bytes), BlockKind::Device);
  return Status;
}

template <typename... Flags>
cu::Result allocatePinned(Call C, Address *Out, std::size_t Bytes,
                          Flags... Given) {
  const cu::Result Status = viaLocal(C, Out, Bytes, Given...);
  if (Status == cu::Success)
    C.R.deviceMemory().added(Range::sized(*Out, Bytes), BlockKind::Pinned);
  return Status;
}

cu::Result pin(Call C, Address Start, std::size_t Bytes, unsigned Flags) {
  const cu::Result Status = refuseManaged(C, Start, Bytes, Flags);
  if (Status == cu::Success)
    C.R.deviceMemory().added(Range::sized(Start, Bytes), BlockKind::Pinned);
  return Status;
}

cu::Result unpin(Call C, Address Start) {
  C.R.deviceMemory().removed(Range::sized(Start, 1));
  return refuseManaged(C, Start);
}

cu::Result map(Call C, Address Start, std::size_t Bytes, std::size_t Offset,
               std::uint64_t Storage, std::uint64_t Flags) {
  const cu::Result Status = C(Start, Bytes, Offset, Storage, Flags);
  if (Status == cu::Success)
    C.R.deviceMemory().added(Range::sized(Start, Bytes), BlockKind::Mapping);
  return Status;
}

cu::Result unmap(Call C, Address Start, std::size_t Bytes) {
  C.R.deviceMemory().removed(Range::sized(Start, Bytes));
  return C(Start, Bytes);
}

cu::Result release(Call C, Address Pointer) {
  return C.R.allocator().free(Pointer, std::nullopt,
                              [&] { return C(Pointer); });
}

cu::Result releaseAsync(Call C, Address Pointer, cu::StreamHandle On) {
  return C.R.allocator().free(Pointer, C.stream(On),
                              [&] { return C(Pointer, On); });
}

cu::Result releaseHost(Call C, Address Pointer) {
  if (C.R.allocator().rejectForeignFree(Pointer, "cudaFreeHost"))
    return cu::InvalidValue;
  C.R.deviceMemory().removed(Range::sized(Pointer, 1));
  return C(Pointer);
}

cu::Result createTexture(Call C, std::uint64_t *Out,
                         const cu::TextureResource *Over, const void *Sampling,
                         const void *View) {
  const cu::Result Status = viaLocal(C, Out, Over, Sampling, View);
  if (Status == cu::Success && Over->Is >= cu::TextureResource::Kind::Linear)
    C.R.launches().textureCreated(*Out, Over->At);
  return Status;
}

cu::Result destroyTexture(Call C, std::uint64_t Texture) {
  C.R.launches().textureDestroyed(Texture);
  return C(Texture);
}

/// Such a pool would hand out the driver's own managed memory.
bool refusesPool(Call C, cu::AllocationType Type) {
  if (Type != cu::AllocationType::Managed)
    return false;
  C.unsupported("pools of managed memory, which are refused");
  return true;
}

cu::Result createPool(Call C, void *Out, const cu::AllocationType *Properties) {
  return Properties && refusesPool(C, *Properties) ? cu::NotSupported
                                                   : C(Out, Properties);
}

cu::Result getPool(Call C, void *Out, void *Where, cu::AllocationType Type) {
  return refusesPool(C, Type) ? cu::NotSupported : C(Out, Where, Type);
}

using S = cu::StreamHandle;

} // namespace

// clang-format off
#define MEMORY_HOOKS(ONE, BOTH)                                                \
  ONE(cuMemAlloc, 3020, _v2, 2, allocate)                                      \
  ONE(cuMemAllocPitch, 3020, _v2, 5, allocatePitched)                          \
  ONE(cuMemAllocHost, 3020, _v2, 2, allocatePinned<>)                          \
  ONE(cuMemHostAlloc, 2020, , 3, allocatePinned<unsigned>)                     \
  ONE(cuMemMap, 10020, , 5, map)                                               \
  ONE(cuMemUnmap, 10020, , 2, unmap)                                           \
  BOTH(cuMemAllocAsync, 11020, , _ptsz, 3, allocateAsync<S>)                   \
  BOTH(cuMemAllocFromPoolAsync, 11020, , _ptsz, 4, allocateAsync<void *, S>)   \
  ONE(cuMemFree, 3020, _v2, 1, release)                                        \
  BOTH(cuMemFreeAsync, 11020, , _ptsz, 2, releaseAsync)                        \
  BOTH(cuMemMapArrayAsync, 11010, , _ptsz, 3, passive<2, void *, unsigned, S>) \
  ONE(cuMemFreeHost, 2000, , 1, releaseHost)                                   \
  ONE(cuMemPoolCreate, 11020, , 2, createPool)                                 \
  ONE(cuMemGetDefaultMemPool, 13000, , 3, getPool)                             \
  ONE(cuMemGetMemPool, 13000, , 3, getPool)                                    \
  ONE(cuPointerGetAttribute, 4000, , 3, getAttribute)                          \
  ONE(cuPointerGetAttributes, 7000, , 4, getAttributes)                        \
  ONE(cuPointerSetAttribute, 6000, , 3, setAttribute)                          \
  ONE(cuMemGetAddressRange, 3020, _v2, 3, getRange)                            \
  ONE(cuMemHostGetDevicePointer, 3020, _v2, 3, getDevicePointer)               \
  ONE(cuMemHostRegister, 6050, _v2, 3, pin)                                    \
  ONE(cuMemHostUnregister, 4000, , 1, unpin)                                   \
  ONE(cuTexObjectCreate, 5000, , 4, createTexture)                             \
  ONE(cuTexObjectDestroy, 5000, , 1, destroyTexture)                           \
  ONE(cuIpcGetMemHandle, 4010, , 2, exportMemory)                              \
  ONE(cuIpcGetEventHandle, 4010, , 2, exportEvent)                             \
  ONE(cuIpcOpenEventHandle, 4010, , 2, importHandle<>)                         \
  ONE(cuIpcOpenMemHandle, 4010, , 3, importHandle<unsigned>)                   \
  ONE(cuIpcOpenMemHandle, 11000, _v2, 3, importHandle<unsigned>)
UMGUARD_DEFINE_HOOKS(memoryHooks, MEMORY_HOOKS)
// clang-format on

} // namespace umguard
