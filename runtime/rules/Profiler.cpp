// Feeds the profile, and writes it when the program ends.

#include "runtime/profile/Profile.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"
#include "runtime/support/Files.h"
#include "runtime/support/Rank.h"

#include <utility>

namespace umguard {
namespace {

class Profiler final : public Observer {
public:
  using Observer::Observer;

  void allocated(Allocation &A) override {
    Counts.allocate(A.Memory.Id, A.Bytes.size(), A.Allocated.Calls);
  }
  void freed(Allocation &A) override { Counts.release(A.Memory.Id); }

  void willLaunch(const LaunchSite &Site) override {
    if (!Site.RunsKernels)
      return;
    // The parts of a graph count as one launch.
    if (std::exchange(Counted, Now.Queued.launchCount()) !=
        Now.Queued.launchCount())
      Counts.launch(Site.Code ? Site.Code->Name : "(graph)", Site.From.Calls);
    for (const PointerArgument &Word :
         reachableFrom(Now.Memory, Site.Arguments)) {
      const Allocation &A = *pointee(Now.Memory, Word);
      Counts.reach(A.Memory.Id, Now.Hinted.launch(A.Bytes.widened(pageSize()),
                                                  Site.On.Device));
    }
  }

  bool needsEveryFault() const override { return true; }

  void opened(Allocation &A, const HostAccess &, Range Pages,
              Access How) override {
    Counts.hostAccess(A.Memory.Id,
                      Now.Hinted.hostAccess(Pages, How == Access::Write));
  }

  void willTransfer(Allocation &, const TransferOperand &Operand) override {
    if (Operand.Write)
      Now.Hinted.overwrite(Operand.Bytes.widened(pageSize()));
  }

  void hinted(Allocation &A, const AppliedHint &Hint) override {
    Counts.hint(Hint.Name, A.Memory.Id, Hint.Moved, Hint.By.Calls);
  }

  void exiting() override {
    const Options &Opts = Now.Target.Opts;
    const ProfileSummary Summary = Counts.summarise(
        [&](StackRef Calls) { return Now.Reports.place(Calls); });
    if (Opts.Profile)
      Now.Reports.print(formatProfileTable(Summary));
    if (!Opts.ProfileJson.empty())
      write(Opts.ProfileJson, formatProfileJson(Summary));
    if (!Opts.Timeline.empty())
      write(Opts.Timeline, formatTimeline(Summary, getpid()));
  }

private:
  void write(std::string Path, const std::string &Text) {
    if (const std::size_t At = Path.find("%p"); At != Path.npos)
      Path.replace(At, 2, std::to_string(getpid()));
    if (const std::string Error = replaceFile(withRank(Path), Text);
        !Error.empty())
      Now.Reports.fail(Error);
  }

  std::uint64_t Counted = 0;
  Profile Counts{!Now.Target.Opts.Timeline.empty()};
};

} // namespace

std::unique_ptr<Observer> makeProfiler(State &Now) {
  return std::make_unique<Profiler>(Now);
}

} // namespace umguard
