#include "runtime/core/DeviceMemory.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Text.h"

namespace umguard {

std::uint64_t DeviceMemory::capacity(int Device) const {
  const std::uint64_t Emulated = Now.Target.Opts.GpuMemory;
  return Emulated ? Emulated : Now.Target.Devices[Device].TotalBytes;
}

std::uint64_t DeviceMemory::room(int Device) {
  const std::uint64_t Used =
      Now.Memory.liveBytes(Device) + BytesInBlocks[Device];
  return capacity(Device) - std::min(Used, capacity(Device));
}

std::uint64_t DeviceMemory::freeBytes(int Device) {
  const std::lock_guard Guard(Now.Lock);
  return room(Device);
}

bool DeviceMemory::oversubscribes(std::uint64_t Bytes, int Device,
                                  CallSite By) {
  const std::uint64_t Room = freeBytes(Device);
  if (Now.Target.On.ConcurrentAccess || Bytes <= Room)
    return false;
  Now.report({Rule::Oversubscription,
              formatByteSize(Bytes) +
                  " of managed memory is requested, but only " +
                  formatByteSize(Room) + " of the device's " +
                  formatByteSize(capacity(Device)) + " is left",
              {note("requested", By)}});
  return true;
}

cu::Result DeviceMemory::allocate(std::size_t Bytes, const Address &Out,
                                  Forward Allocate) {
  const int Device = cu::currentDevice();
  const bool Counts = Now.Target.Opts.GpuMemory;
  const std::lock_guard Guard(Now.Lock);
  // With concurrent access, managed memory makes room.
  if (Counts && Bytes > (Now.Target.On.ConcurrentAccess
                             ? capacity(Device) - BytesInBlocks[Device]
                             : room(Device)))
    return cu::OutOfMemory;
  if (const cu::Result Status = withoutLock(Now.Lock, Allocate))
    return Status;
  if (Counts) {
    Blocks[Out] = {Bytes, Device};
    BytesInBlocks[Device] += Bytes;
  }
  if (UsedDevices.insert(Device).second)
    Rules.notify(&Observer::deviceUsed, Device, CallSite::here());
  return cu::Success;
}

void DeviceMemory::freed(Address Pointer) {
  const std::lock_guard Guard(Now.Lock);
  if (const auto Old = Blocks.extract(Pointer))
    BytesInBlocks[Old.mapped().Device] -= Old.mapped().Bytes;
}

void DeviceMemory::added(Range Bytes, BlockKind Kind) {
  cu::Context Owner = nullptr;
  cu::CtxGetCurrent(&Owner);
  const std::lock_guard Guard(Now.Lock);
  Now.Stored.add({Bytes, Kind, Owner});
}

void DeviceMemory::removed(Range Bytes) {
  const std::lock_guard Guard(Now.Lock);
  Now.Stored.remove(Bytes);
}

void DeviceMemory::moduleUnloaded() {
  const std::lock_guard Guard(Now.Lock);
  Now.Stored.forgetContents();
}

void DeviceMemory::contextEnded() {
  const std::lock_guard Guard(Now.Lock);
  Now.Stored.forgetContexts();
}

void DeviceMemory::reset(int Device) {
  const std::lock_guard Guard(Now.Lock);
  std::erase_if(
      Blocks, [&](const auto &Entry) { return Entry.second.Device == Device; });
  BytesInBlocks.erase(Device);
}

} // namespace umguard
