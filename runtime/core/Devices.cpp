// The devices' size and peers, and what kind of memory a pointer names.

#include "runtime/core/Operations.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <charconv>
#include <cstdlib>

#include <sys/mman.h>

namespace umguard {
namespace {

std::uint64_t capacity(const Runtime &R, int Device) {
  return R.Opts.GpuMemory ? R.Opts.GpuMemory : R.Devices[Device].TotalBytes;
}

bool reaches(const Runtime &R, int Device, int Home) {
  return Device == Home || std::ranges::count(R.Devices[Home].Peers, Device);
}

bool forcesDeviceAllocation() {
  const char *Value = std::getenv("CUDA_MANAGED_FORCE_DEVICE_ALLOC");
  return Value && std::strtol(Value, nullptr, 10) != 0;
}

void reportFallback(Runtime &R, const Allocation &A, int Stranger, Origin By) {
  const std::string Pair = "device " + std::to_string(Stranger) +
                           " has no peer access to device " +
                           std::to_string(A.Where.Device);
  if (R.Store->Is.TwoCopies)
    R.Reports.gap(Pair + ", so its kernels cannot reach the twin backing "
                         "there; use --backing=mapped");
  if (R.On.ConcurrentAccess || forcesDeviceAllocation())
    return;
  const Origin First = R.DevicesInUse[Stranger];
  const Scene Use =
      scene("device " + std::to_string(Stranger) + " first used", First);
  Incident Seen{Rule::MultiGpuFallback,
                "managed memory falls back to system memory, because " + Pair +
                    "; set CUDA_VISIBLE_DEVICES or "
                    "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
                {allocationScene(A), Use}};
  // The finding sits on whichever came second.
  if (First.Calls == By.Calls)
    std::swap(Seen.Scenes[0], Seen.Scenes[1]);
  R.report(Seen);
}

/// The line of /proc/self/maps that covers `At`, from the permissions on.
std::string mappingOf(Address At) {
  std::string Maps;
  readFile("/proc/self/maps", Maps, 64 * MiB);
  for (const std::string_view Line : split(Maps, '\n')) {
    Range Covered;
    const char *Dash =
        std::from_chars(Line.begin(), Line.end(), Covered.Begin, 16).ptr;
    if (Dash == Line.end())
      continue;
    const char *Rest =
        std::from_chars(Dash + 1, Line.end(), Covered.End, 16).ptr;
    if (Covered.contains(At))
      return std::string(trim({Rest, Line.end()}));
  }
  return {};
}

} // namespace

void useDevice(Runtime &R, int Device, Origin By) {
  if (!R.DevicesInUse.try_emplace(Device, By).second)
    return;
  for (const Allocation *A : R.Memory.live())
    if (!reaches(R, Device, A->Where.Device))
      return reportFallback(R, *A, Device, By);
}

void checkPeers(Runtime &R, const Allocation &New) {
  useDevice(R, New.Where.Device, New.Allocated);
  for (const auto &[Device, First] : R.DevicesInUse)
    if (!reaches(R, Device, New.Where.Device))
      return reportFallback(R, New, Device, New.Allocated);
}

std::uint64_t roomOn(Runtime &R, int Device) {
  const std::uint64_t Used = R.Memory.liveBytes(Device) + R.DeviceBytes[Device];
  return capacity(R, Device) - std::min(Used, capacity(R, Device));
}

bool oversubscribes(Runtime &R, std::uint64_t Bytes, int Device, Origin By) {
  const std::uint64_t Room = roomOn(R, Device);
  if (R.On.ConcurrentAccess || Bytes <= Room)
    return false;
  R.report({Rule::Oversubscription,
            formatByteSize(Bytes) +
                " of managed memory is requested, but only " +
                formatByteSize(Room) + " of the device's " +
                formatByteSize(capacity(R, Device)) + " is left",
            {scene("requested", By)}});
  return true;
}

cu::Result allocateOnDevice(Runtime &R, std::size_t Bytes, const Address &Out,
                            Forward Allocate) {
  const int Device = cu::currentDevice();
  std::unique_lock Guard(R.Lock);
  if (R.Opts.GpuMemory) {
    // With concurrent access, managed memory makes room.
    const std::uint64_t Room = R.On.ConcurrentAccess
                                   ? R.Opts.GpuMemory - R.DeviceBytes[Device]
                                   : roomOn(R, Device);
    if (Bytes > Room)
      return cu::OutOfMemory;
  }
  Guard.unlock();
  if (const cu::Result Status = Allocate())
    return Status;
  Guard.lock();
  if (R.Opts.GpuMemory) {
    R.DeviceBlocks[Out] = {Bytes, Device};
    R.DeviceBytes[Device] += Bytes;
  }
  if (!R.DevicesInUse.contains(Device))
    useDevice(R, Device, Origin::here());
  return cu::Success;
}

MemoryKind foreignMemoryKind(Address Pointer) {
  cu::MemoryType Type{};
  if (cu::PointerGetAttribute(&Type, cu::PointerAttribute::Type, Pointer) ||
      Type == cu::MemoryType())
    return MemoryKind::Pageable;
  std::uint64_t Managed = 0;
  cu::PointerGetAttribute(&Managed, cu::PointerAttribute::IsManaged, Pointer);
  if (Managed)
    return MemoryKind::Managed;
  return Type == cu::MemoryType::Host ? MemoryKind::Pinned : MemoryKind::Device;
}

const char *pageableKind(Address Pointer) {
  unsigned char Resident = 0;
  if (mayBeManaged(Pointer) ||
      mincore(pointerTo(roundDown(Pointer, pageSize())), 1, &Resident) != 0 ||
      foreignMemoryKind(Pointer) != MemoryKind::Pageable)
    return nullptr;
  const std::string Mapping = mappingOf(Pointer);
  if (!Mapping.starts_with('r') || contains(Mapping, "/dev/nv"))
    return nullptr;
  if (Mapping.ends_with("[stack]"))
    return "stack";
  return Mapping.ends_with("[heap]") ? "heap" : "pageable host";
}

} // namespace umguard
