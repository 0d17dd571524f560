// host-access-while-gpu-active: without concurrent access, pending work keeps
// the CPU from all memory that is attached globally or to its stream.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"

namespace umguard {
namespace {

class HostAccessWhileGpuActive final : public Observer {
public:
  using Observer::Observer;

  bool forbids(Allocation &A, const HostAccess &Use) override {
    bool Blocked = false;
    Now.Queued.withPresentModel([&](const Ownership &Present) {
      const Work *Blocker = Present.blocker(A.Memory);
      // Work that would make only a warning must not hide an error.
      for (const Work &W : Present.pending())
        if (Blocker && Now.Queued.site(Blocker->Tag).DoneByCustom &&
            Present.blocks(W, A.Memory))
          Blocker = &W;
      if ((Blocked = Blocker))
        Now.report(
            conflict(Id, A, Use, Now.Queued.site(Blocker->Tag), Blocker->On));
    });
    return Blocked || meetsOwnGraph(A, Use);
  }

private:
  static constexpr Rule Id = Rule::HostAccessWhileGpuActive;

  bool meetsOwnGraph(const Allocation &A, const HostAccess &Use) {
    if (PartsBesideHostNode.empty() ||
        Now.Queued.model().attachment(A.Memory).Kind != AttachKind::Global)
      return false;
    const LaunchSite &Graph = Now.Queued.site(PartsBesideHostNode[0]);
    Violation Seen = conflict(Id, A, Use, Graph, Graph.On);
    Seen.Notes.push_back({"the graph has work that is neither ahead of this "
                          "host node nor behind it"});
    Now.report(Seen);
    return true;
  }
};

} // namespace

std::unique_ptr<Observer> makeHostAccessWhileGpuActive(State &Now) {
  return std::make_unique<HostAccessWhileGpuActive>(Now);
}

} // namespace umguard
