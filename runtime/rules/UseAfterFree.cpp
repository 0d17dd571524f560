// use-after-free, by the CPU and by kernels. A CUDA call that is given freed
// memory has to fail as well, so core/ reports those.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <utility>

namespace umguard {
namespace {

class UseAfterFree final : public Observer {
public:
  using Observer::Observer;

  void allocated(Allocation &New) override {
    if (Now.Memory.hasForgotten() && !std::exchange(Listed, true))
      Now.Reports.undecided(Rule::UseAfterFree,
                            "uses of memory that was freed long ago, whose "
                            "addresses are reused from now on",
                            New.Allocated.Calls);
  }

  void freed(Allocation &A) override {
    if (!Now.Target.Store.Emulated && !std::exchange(Listed, true))
      Now.Reports.undecided(Rule::UseAfterFree,
                            "uses of freed memory, which the native backing "
                            "returns to the driver; use --backing=mapped",
                            A.Freed.Calls);
  }

  bool forbids(Allocation &A, const HostAccess &Use) override {
    if (A.Freed)
      Now.report(useAfterFree(subjectAndVerb(Use) + " freed managed memory",
                              accessNote(A, Use), A));
    return bool(A.Freed);
  }

  void willLaunch(const LaunchSite &Site) override {
    for (const PointerArgument &Word : Site.Arguments) {
      const Allocation *A = pointee(Now.Memory, Word);
      if (!A || !A->Freed || Now.Modules.isIgnored(Word))
        continue;
      // A member of a struct may be a stale pointer that nothing uses.
      if (Word.Declared)
        report(Site, Word, *A);
      else
        Now.Reports.undecided(Rule::UseAfterFree,
                              "whether " + Word.describe() +
                                  " is used, which points to freed memory",
                              Site.From.Calls);
    }
  }

  /// Only an allocation with a region of its own is unmapped when it is freed,
  /// and so can explain a fault.
  void gpuFaulted() override {
    for (const Work &W : Now.Queued.model().pending()) {
      if (W.Kind != WorkKind::Active)
        continue;
      const LaunchSite &Site = Now.Queued.site(W.Tag);
      for (const PointerArgument &Word :
           withMembers(Now.Memory, Site.Arguments))
        if (const Allocation *A = pointee(Now.Memory, Word);
            A && A->Freed && !A->Shared && Word.To)
          report(Site, Word, *A);
    }
  }

private:
  void report(const LaunchSite &Site, const PointerArgument &Word,
              const Allocation &A) {
    Now.report(useAfterFree(Word.describe() + " points to freed managed memory",
                            launchNote(Site), A));
  }

  /// Whether the report says that some freed memory goes unwatched.
  bool Listed = false;
};

} // namespace

std::unique_ptr<Observer> makeUseAfterFree(State &Now) {
  return std::make_unique<UseAfterFree>(Now);
}

} // namespace umguard
