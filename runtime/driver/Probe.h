// What the installed driver and its devices offer.

#ifndef UMGUARD_RUNTIME_DRIVER_PROBE_H
#define UMGUARD_RUNTIME_DRIVER_PROBE_H

#include "common/ownership/Platform.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace umguard {

struct DeviceProbe {
  std::string Name;
  std::uint64_t TotalBytes = 0;
  /// The compute capability.
  int Major = 0;
  int Minor = 0;
  bool Integrated = false;
  /// `managedMemory`.
  bool ManagedMemory = false;
  /// `concurrentManagedAccess`.
  bool ConcurrentAccess = false;
  /// `pageableMemoryAccess`.
  bool PageableAccess = false;
  /// `pageableMemoryAccessUsesHostPageTables`.
  bool HostPageTables = false;
  /// `directManagedMemAccessFromHost`.
  bool DirectHostAccess = false;
  /// The other devices that can reach this one's memory.
  std::vector<int> Peers;

  const Platform &profile() const {
    return platformOfDevice(ConcurrentAccess, PageableAccess);
  }
};

struct DriverProbe {
  /// Why there is no usable device. Empty if there is one.
  std::string Error;
  /// The CUDA release that the driver supports, as 13000 for 13.0, or 0.
  int Version = 0;
  std::vector<DeviceProbe> Devices;
};

/// The first two devices of which one cannot reach the other's memory.
template <typename Device>
std::optional<std::pair<int, int>>
findStrangers(const std::vector<Device> &Devices) {
  const int Count = static_cast<int>(Devices.size());
  for (int Home = 0; Home < Count; ++Home)
    for (int Other = 0; Other < Count; ++Other)
      if (Other != Home && !std::ranges::count(Devices[Home].Peers, Other))
        return std::pair(Home, Other);
  return std::nullopt;
}

/// Loads and initialises the driver. Creates no context and allocates nothing.
DriverProbe probeDriver();

} // namespace umguard

#endif
