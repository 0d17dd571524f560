// The model has devices, and no contexts: waiting for one context counts as
// waiting for all on its device. This says so when it can matter.

#include "runtime/driver/Driver.h"
#include "runtime/rules/Rules.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace umguard {
namespace {

class SharedDevices final : public Observer {
public:
  using Observer::Observer;

  void willLaunch(const LaunchSite &Site) override {
    // A copy or a graph can be queued on a stream of another context.
    if (!Site.Code)
      return;
    cu::Context Current = nullptr;
    cu::CtxGetCurrent(&Current);
    auto OnSameDevice = [&](const Work &W) {
      return W.Kind == WorkKind::Active && W.On.Device == Site.On.Device;
    };
    const auto Before = std::exchange(Latest[Site.On.Device], Current);
    if (Before && Before != Current &&
        std::ranges::any_of(Now.Queued.model().pending(), OnSameDevice))
      Now.Reports.gap(GapKind::Unobserved,
                      "several contexts have work on one device, and a wait "
                      "for one counts for all",
                      Site.From.Calls);
  }

private:
  /// By device, the context of the latest kernel.
  std::vector<cu::Context> Latest =
      std::vector<cu::Context>(Now.Target.Devices.size());
};

} // namespace

std::unique_ptr<Observer> makeSharedDevices(State &Now) {
  return std::make_unique<SharedDevices>(Now);
}

} // namespace umguard
