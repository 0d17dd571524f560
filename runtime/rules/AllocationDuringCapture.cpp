// allocation-during-capture. A backing allocates in ways that spoil no capture,
// so the driver does not get to refuse the call.

#include "runtime/driver/Driver.h"
#include "runtime/rules/Rules.h"

#include <map>

namespace umguard {
namespace {

class AllocationDuringCapture final : public Observer {
public:
  using Observer::Observer;

  void captureBegan(HandleId Stream, CaptureMode Mode, CallSite By) override {
    Begun[Stream] = {Mode, By};
  }

  void willAllocate(CallSite By) override {
    std::erase_if(Begun, [&](const auto &Capture) {
      return Now.Queued.model().captureOf(Capture.first) != Capture.first;
    });
    for (const auto &[Stream, Open] : Begun) {
      const bool Own = Open.By.Thread == By.Thread;
      if (captureForbids(Open.Mode, modeOfThread(), Own))
        return Now.report(
            {Rule::AllocationDuringCapture,
             std::string("managed memory is allocated while ") +
                 (Own ? "a" : "another thread's") +
                 " stream capture forbids it",
             {note("allocated", By),
              note("capture of " + Handles::describe(Stream) + " begun",
                   Open.By)}});
    }
  }

private:
  /// The driver tells it only in exchange for another.
  static CaptureMode modeOfThread() {
    int Mode = cu::CaptureModeRelaxed;
    cu::ThreadExchangeStreamCaptureMode(&Mode);
    const auto Own = static_cast<CaptureMode>(Mode);
    cu::ThreadExchangeStreamCaptureMode(&Mode);
    return Own;
  }

  struct Capture {
    CaptureMode Mode = CaptureMode::Global;
    CallSite By;
  };
  std::map<HandleId, Capture> Begun;
};

} // namespace

std::unique_ptr<Observer> makeAllocationDuringCapture(State &Now) {
  return std::make_unique<AllocationDuringCapture>(Now);
}

} // namespace umguard
