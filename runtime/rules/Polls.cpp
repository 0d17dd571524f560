// A query that succeeds proves that work is complete, but only in this run:
//
//   for (int Try = 0; Try < 100 && cudaStreamQuery(S) != cudaSuccess; ++Try) {}
//   use(Data);
//
// Whether a program would go on without success cannot be seen. So an access
// that only a query has made legal is listed as unchecked.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"

#include <algorithm>
#include <vector>

namespace umguard {
namespace {

class Polls final : public Observer {
public:
  using Observer::Observer;

  void waitEnded(const FinishedWait &Wait) override {
    if (!Wait.Polled) {
      std::erase_if(
          Polled, [&](const PolledWork &Old) { return Wait.Covers(Old.Done); });
      return;
    }
    for (const Work &W : Now.Queued.model().pending())
      if (W.Kind == WorkKind::Active &&
          std::ranges::count(W.CoveringEvents, Wait.Event)) {
        std::erase_if(Polled, [&](const PolledWork &Old) {
          return Old.Done.Tag == W.Tag && Old.Done.On == W.On;
        });
        Polled.push_back({W, captureStack()});
      }
  }

  void opened(Allocation &A, const HostAccess &, Range, Access) override {
    const Rule Id = Now.Target.On.ConcurrentAccess
                        ? Rule::HostGpuRace
                        : Rule::HostAccessWhileGpuActive;
    std::erase_if(Polled, [&](const PolledWork &Old) {
      if (!wouldConflict(Old.Done, A))
        return false;
      Now.Reports.undecided(Id,
                            "whether the program also keeps off managed memory "
                            "when this query finds the GPU busy",
                            Old.Query);
      return true;
    });
  }

private:
  struct PolledWork {
    Work Done;
    StackRef Query;
  };

  bool wouldConflict(const Work &W, const Allocation &A) const {
    return Now.Target.On.ConcurrentAccess
               ? mayReach(Now, Now.Queued.site(W.Tag), A)
               : Now.Queued.model().blocks(W, A.Memory);
  }

  /// Work that no blocking wait has covered since.
  std::vector<PolledWork> Polled;
};

} // namespace

std::unique_ptr<Observer> makePolls(State &Now) {
  return std::make_unique<Polls>(Now);
}

} // namespace umguard
