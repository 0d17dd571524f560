// The devices' view of the address space. It is separate from the host's: the
// bytes behind a device address live elsewhere in the process, whatever the
// host has mapped or protected at that address.

#ifndef UMGUARD_TEST_STANDIN_DRIVER_MEMORY_H
#define UMGUARD_TEST_STANDIN_DRIVER_MEMORY_H

#include "test/standin/driver/Driver.h"

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace standin {

struct Region {
  enum Kind : std::uint8_t {
    Device,
    /// Placed by `cuMemMap`. Neighbours form one range.
    Mapped,
    Pinned,
    Registered,
    Managed,
  };

  Kind Is = Device;
  CUdeviceptr Start = 0;
  std::size_t Size = 0;
  /// What the device reads and writes at `Start`.
  std::shared_ptr<std::byte> Bytes;
  /// The host's mapping at `Start`, where the driver owns it.
  std::shared_ptr<std::byte> HostView;
  CUcontext Context = nullptr;
  int Ordinal = 0;
  /// A bit for each device that may access it, peer access aside.
  std::atomic<unsigned> Visible = ~0U;
  std::uint64_t Id = 0;

  /// For managed memory: the flag at allocation, the flag in effect, and the
  /// stream that `CU_MEM_ATTACH_SINGLE` names.
  unsigned InitialAttach = 0, Attach = 0;
  std::uint64_t Owner = 0;

  bool onHost() const { return Is == Pinned || Is == Registered; }
  bool holds(CUdeviceptr Address, std::size_t Length) const {
    return Address >= Start && Length <= Size &&
           Address - Start <= Size - Length;
  }
  std::byte *at(CUdeviceptr Address) const {
    return Bytes.get() + (Address - Start);
  }
};
using RegionPtr = std::shared_ptr<Region>;

/// Null for pageable memory. Needs no lock.
RegionPtr findRegion(CUdeviceptr Address);

/// Fails with `CUDA_ERROR_ALREADY_MAPPED` on an overlap.
void addRegion(const RegionPtr &New);
void removeRegion(const Region &Old);
void removeRegionsOf(CUcontext Context);

/// Device, pinned or managed memory of `Context`, which is null for a module's
/// variables.
RegionPtr allocate(Region::Kind Kind, std::size_t Size, CUcontext Context,
                   unsigned Attach = CU_MEM_ATTACH_GLOBAL);

/// Memory that counts against the device's size, and starts as garbage.
std::shared_ptr<std::byte> deviceBytes(int Ordinal, std::size_t Size);

/// Addresses that fault on the host.
std::shared_ptr<std::byte> reserveAddresses(std::size_t Size,
                                            std::size_t Alignment);

std::vector<RegionPtr> managedRegions();

/// Without concurrent access, takes from the host all managed memory that a
/// device may be using, and gives the rest back.
void protectManagedMemory();

} // namespace standin

#endif
