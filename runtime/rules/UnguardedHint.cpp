// unguarded-hint. Programs may ignore a hint that fails, so it is reported only
// if the program then fails too.

#include "runtime/rules/Rules.h"

#include <utility>

namespace umguard {
namespace {

class UnguardedHint final : public Observer {
public:
  using Observer::Observer;

  void hintFailed(const char *Name, CallSite By) override { Last = {Name, By}; }

  void workCompleted() override { Last.Waited = true; }
  void didLaunch(const LaunchSite &) override { Last.WentOn = Last.Waited; }

  void programFailed() override {
    const FailedHint Hint = std::exchange(Last, {});
    if (!Hint.From)
      return;
    Now.Reports.report(
        {Rule::UnguardedHint,
         std::string(Hint.Name) + " fails on this platform, and the program " +
             (Hint.WentOn ? "failed later" : "then gave up"),
         {note("called", Hint.From),
          {"the call returned cudaErrorInvalidDevice, and so does the next "
           "cudaGetLastError"}},
         !Hint.WentOn});
  }

private:
  struct FailedHint {
    const char *Name = nullptr;
    CallSite From = {};
    /// A program that has since waited for work, and launched more, probably
    /// failed for another reason.
    bool Waited = false;
    bool WentOn = false;
  };
  FailedHint Last;
};

} // namespace

std::unique_ptr<Observer> makeUnguardedHint(State &Now) {
  return std::make_unique<UnguardedHint>(Now);
}

} // namespace umguard
