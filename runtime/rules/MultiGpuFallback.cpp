// multi-gpu-fallback: every device in use needs peer access to each device that
// holds managed memory. On Windows, all visible devices must be peers.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"

#include <cstdlib>
#include <map>
#include <utility>

namespace umguard {
namespace {

class MultiGpuFallback final : public Observer {
public:
  using Observer::Observer;

  void deviceUsed(int Device, CallSite By) override {
    if (!FirstUses.try_emplace(Device, By).second)
      return;
    for (const Allocation *A : Now.Memory.live())
      if (!reaches(Device, *A))
        return report(*A, Device, By);
  }

  void willLaunch(const LaunchSite &Site) override {
    deviceUsed(Site.On.Device, Site.From);
  }

  void allocated(Allocation &New) override {
    if (Now.Target.On.needsPeersEverywhere() &&
        !std::exchange(HasAllocated, true))
      reportStrangers(New);
    deviceUsed(New.Where.Device, New.Allocated);
    for (const auto &[Device, First] : FirstUses)
      if (!reaches(Device, New))
        return report(New, Device, New.Allocated);
  }

private:
  bool reaches(int Device, const Allocation &A) const {
    const int Home = A.Where.Device;
    return Device == Home ||
           std::ranges::count(Now.Target.Devices[Home].Peers, Device);
  }

  static bool forcesDeviceAllocation() {
    const char *Value = std::getenv("CUDA_MANAGED_FORCE_DEVICE_ALLOC");
    return Value && std::strtol(Value, nullptr, 10) != 0;
  }

  void reportStrangers(const Allocation &First) {
    const auto Pair = findStrangers(Now.Target.Devices);
    if (Pair && !forcesDeviceAllocation())
      Now.report({Rule::MultiGpuFallback,
                  "on Windows, managed memory falls back to system memory, "
                  "because the visible devices " +
                      std::to_string(Pair->first) + " and " +
                      std::to_string(Pair->second) +
                      " are not peers; set CUDA_VISIBLE_DEVICES or "
                      "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
                  {allocationNote(First)}});
  }

  void report(const Allocation &A, int Other, CallSite By) {
    const std::string Pair = "device " + std::to_string(Other) +
                             " has no peer access to device " +
                             std::to_string(A.Where.Device);
    if (Now.Target.Store.TwoCopies)
      Now.Reports.gap(GapKind::Unobserved,
                      Pair + ", so its kernels cannot reach the twin backing "
                             "there; use --backing=mapped");
    if (Now.Target.On.ConcurrentAccess ||
        Now.Target.On.needsPeersEverywhere() || forcesDeviceAllocation())
      return;
    const CallSite First = FirstUses[Other];
    const StackNote Use =
        note("device " + std::to_string(Other) + " first used", First);
    Violation Seen{Rule::MultiGpuFallback,
                   "managed memory falls back to system memory, because " +
                       Pair +
                       "; set CUDA_VISIBLE_DEVICES or "
                       "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
                   {allocationNote(A), Use}};
    // The finding sits on whichever came second.
    if (First.Calls == By.Calls)
      std::swap(Seen.Notes[0], Seen.Notes[1]);
    Now.report(Seen);
  }

  std::map<int, CallSite> FirstUses;
  bool HasAllocated = false;
};

} // namespace

std::unique_ptr<Observer> makeMultiGpuFallback(State &Now) {
  return std::make_unique<MultiGpuFallback>(Now);
}

} // namespace umguard
