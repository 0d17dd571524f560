// An MPI request may use its buffer at any time until it is waited for. So work
// that takes the buffer meanwhile is as faulty as a call made after the launch.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"

#include <map>

namespace umguard {
namespace {

class AsynchronousAccesses final : public Observer {
public:
  using Observer::Observer;

  void opened(Allocation &, const HostAccess &Use, Range, Access) override {
    if (Use.Asynchronous)
      Unfinished.emplace(Use.Bytes.Begin, Request{Use, CallSite::here()});
  }

  void accessEnded(Address Start) override {
    if (const auto Found = Unfinished.find(Start); Found != Unfinished.end())
      Unfinished.erase(Found);
  }

  void didLaunch(const LaunchSite &Site) override {
    for (const auto &[Start, Each] : Unfinished)
      if (const Allocation *A = Now.Memory.find(Start); A && !A->Freed)
        check(Site, Each, *A);
  }

private:
  struct Request {
    HostAccess Use;
    CallSite From;
  };

  void check(const LaunchSite &Site, const Request &Each, const Allocation &A) {
    const bool Concurrent = Now.Target.On.ConcurrentAccess;
    if (!Concurrent && !Now.Queued.model().deviceMayAccess(A.Memory, Site.On))
      return;
    if (!Concurrent) {
      Violation Seen =
          conflict(Rule::HostAccessWhileGpuActive, A, Each.Use, Site, Site.On);
      Seen.Notes[0] = note("started", Each.From);
      Seen.Notes[0].Text += ", and not completed before the launch";
      Now.report(Seen);
    } else if (mayReach(Now, Site, A)) {
      Now.Reports.undecided(Rule::HostGpuRace,
                            "whether " + Site.What +
                                " uses the buffer of an unfinished " +
                                Each.Use.By,
                            Each.From.Calls);
    }
    // The buffer's pages stay open, so they are not fetched again.
    if (Now.Target.Store.TwoCopies)
      Now.Reports.gap(GapKind::Unobserved,
                      "what the GPU writes beside the buffer of an unfinished "
                      "request may be lost; use --backing=mapped",
                      Each.From.Calls);
  }

  std::multimap<Address, Request> Unfinished;
};

} // namespace

std::unique_ptr<Observer> makeAsynchronousAccesses(State &Now) {
  return std::make_unique<AsynchronousAccesses>(Now);
}

} // namespace umguard
