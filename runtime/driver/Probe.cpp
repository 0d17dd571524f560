#include "runtime/driver/Probe.h"

#include "runtime/driver/Driver.h"

#include <array>

namespace umguard {

static DeviceProbe probeDevice(int Ordinal, int Count) {
  using Attribute = cu::DeviceAttribute;
  auto Ask = [&](Attribute Which) {
    int Value = 0;
    cu::DeviceGetAttribute(&Value, Which, Ordinal);
    return Value;
  };
  std::array<char, 256> Name{};
  cu::DeviceGetName(Name.data(), Name.size() - 1, Ordinal);
  std::size_t Bytes = 0;
  cu::DeviceTotalMem(&Bytes, Ordinal);

  DeviceProbe Device;
  Device.Name = Name.data();
  Device.TotalBytes = Bytes;
  Device.Major = Ask(Attribute::Major);
  Device.Minor = Ask(Attribute::Minor);
  Device.Integrated = Ask(Attribute::Integrated);
  Device.ManagedMemory = Ask(Attribute::ManagedMemory);
  Device.ConcurrentAccess = Ask(Attribute::ConcurrentAccess);
  Device.PageableAccess = Ask(Attribute::PageableAccess);
  Device.HostPageTables = Ask(Attribute::HostPageTables);
  Device.DirectHostAccess = Ask(Attribute::DirectHostAccess);
  for (int Other = 0; Other < Count; ++Other) {
    int Reaches = 0;
    if (Other != Ordinal &&
        cu::DeviceCanAccessPeer(&Reaches, Other, Ordinal) == cu::Success &&
        Reaches)
      Device.Peers.push_back(Other);
  }
  return Device;
}

DriverProbe probeDriver() {
  DriverProbe Probe;
  Probe.Error = cu::loadDriver();
  if (!Probe.Error.empty())
    return Probe;
  cu::DriverGetVersion(&Probe.Version);

  int Count = 0;
  cu::Result Status = cu::Init(0);
  if (Status == cu::Success)
    Status = cu::DeviceGetCount(&Count);
  if (Status == cu::NoDevice || (Status == cu::Success && Count == 0))
    Probe.Error = "no GPU: the driver sees no CUDA device";
  else if (Status != cu::Success)
    Probe.Error = "the NVIDIA driver does not start: " + cu::describe(Status);
  for (int Ordinal = 0; Ordinal < Count; ++Ordinal)
    Probe.Devices.push_back(probeDevice(Ordinal, Count));
  return Probe;
}

} // namespace umguard
