// Whether one thread's access meets another's work is up to the scheduler, and
// a short kernel is rarely met. So a thread with new work is held back, as if
// that work were slow, while the others run into it.

#include "runtime/rules/Rules.h"

#include <map>
#include <set>
#include <thread>

namespace umguard {
namespace {

class ThreadPauses final : public Observer {
public:
  using Observer::Observer;

  void didLaunch(const LaunchSite &Site) override {
    HasWorkers |= Site.From.Thread != MainThread;
    if (HasWorkers && Now.Memory.anyLive() && Paused.insert(Site.Tag).second &&
        ++ThreadsPaused[{Site.From.Calls, Site.Code}] <= MostThreads)
      withoutLock(Now.Lock, [] { std::this_thread::sleep_for(Pause); });
  }

private:
  static constexpr std::chrono::milliseconds Pause{10};
  /// A program may start a thread for each launch from one place.
  static constexpr unsigned MostThreads = 32;

  const int MainThread = getpid();
  /// Whether any but the main thread has queued work.
  bool HasWorkers = false;
  std::set<WorkTag> Paused;
  std::map<std::pair<StackRef, const Kernel *>, unsigned> ThreadsPaused;
};

} // namespace

std::unique_ptr<Observer> makeThreadPauses(State &Now) {
  return std::make_unique<ThreadPauses>(Now);
}

} // namespace umguard
