// use-after-free, by the CPU and by kernels. A CUDA call that is given freed
// memory has to fail as well, so core/ reports those.
//
// A freed allocation with a region of its own is unmapped, so a kernel that
// gets there faults. A small one is not, and so from the first such free on,
// memory is searched for the pointers that kernels load.

#include "runtime/rules/Doubts.h"
#include "runtime/rules/Notes.h"
#include "runtime/rules/OpenUses.h"
#include "runtime/rules/PointerUses.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <ranges>
#include <set>
#include <utility>

namespace umguard {
namespace {

/// Its question holds the allocations that were freed after the launch.
class UseAfterFree final : public DoubtingObserver<std::set<MemoryId>> {
public:
  using DoubtingObserver::DoubtingObserver;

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
    if (!Now.Target.Store.Emulated || !Now.Target.checks(Rule::UseAfterFree))
      return;
    if (A.Shared && Search == Stage::Needless)
      Search = Stage::Wanted;
    AnyUnmapped |= !A.Shared;
    forEachQuestion(
        [&](std::set<MemoryId> &Later) { Later.insert(A.Memory.Id); });
  }

  bool forbids(Allocation &A, const HostAccess &Use) override {
    if (A.Freed)
      Now.report(useAfterFree(subjectAndVerb(Use) + " freed managed memory",
                              accessNote(A, Use), A));
    return bool(A.Freed);
  }

  void willSubmit(const Submission &Work, Stream On, CallSite By) override {
    if (Search != Stage::Wanted)
      return;
    // Another thread may get here while the lock is released.
    if (Now.Code.followsPointers(Work.Kernels, On.Device, By.Calls, Now.Lock) &&
        Search == Stage::Wanted) {
      Search = Stage::Running;
      Now.Stored.startFollowing();
    }
  }

  void willLaunch(const LaunchSite &Site) override {
    Watched.erase(Site.Tag);
    for (const PointerArgument &Word : Site.Arguments)
      check(Site, Word);
    if (Search == Stage::Running && Site.RunsKernels && Site.loadsPointers())
      checkStored(Site);
  }

  void didLaunch(const LaunchSite &Site) override {
    const auto Words = Watched.extract(Site.Tag);
    if (!Words)
      return;
    for (const PointerArgument &Word : Words.mapped())
      if (Allocation *A = freedPointee(Word);
          A && Before.changesSoon(*A, A->Bytes))
        report(Site, Word, *A, "the memory then changed");
      else
        Open.list(Site, Word);
    Before.dropAll();
  }

  void gpuFaulted() override {
    std::vector<const LaunchSite *> Suspects;
    bool Explained = false;
    for (const Work &W : Now.Queued.model().pending()) {
      if (W.Kind != WorkKind::Active)
        continue;
      const LaunchSite &Site = Now.Queued.site(W.Tag);
      for (const PointerArgument &Word :
           withMembers(Now.Memory, Site.Arguments))
        if (const Allocation *A = freedPointee(Word);
            A && !A->Shared && Word.To &&
            Uses.of(Site, Word, *A) != ptx::Use::Never) {
          report(Site, Word, *A, "the GPU then faulted on an illegal address");
          Explained = true;
        }
      Suspects.push_back(&Site);
    }
    if (Explained || !AnyUnmapped)
      return;
    // The device's memory can no longer be read.
    for (const LaunchSite *Site : Suspects | std::views::reverse) {
      std::vector<const Kernel *> Kernels;
      for (const KernelLaunchRef &Launch : Site->Launches)
        Kernels.push_back(Launch->Code);
      if (Now.Code.followsPointers(Kernels, Site->On.Device, Site->From.Calls,
                                   Now.Lock))
        return Now.Reports.undecided(
            Rule::UseAfterFree,
            "whether " + Site->What +
                " faulted on a stored pointer to freed memory",
            Site->From.Calls);
    }
  }

private:
  enum class Stage : std::uint8_t { Needless, Wanted, Running, GivenUp };

  Allocation *freedPointee(const PointerArgument &Word) {
    Allocation *A = pointee(Now.Memory, Word);
    return A && A->Freed ? A : nullptr;
  }

  void check(const LaunchSite &Site, const PointerArgument &Word) {
    Allocation *A = freedPointee(Word);
    const ptx::Use Verdict = A ? Uses.of(Site, Word, *A) : ptx::Use::Never;
    if (Verdict == ptx::Use::Surely) {
      report(Site, Word, *A);
    } else if (Verdict == ptx::Use::Maybe) {
      Watched[Site.Tag].push_back(Word);
      // With no other work under way, a change is this launch's.
      if (A->Shared && Before.canWait() && !Now.Queued.gpuActive() &&
          Now.Queued.launchesInFlight() == 1) {
        Now.Pages.close(*A);
        Before.take(*A);
      }
    }
  }

  void checkStored(const LaunchSite &Site) {
    if (!Now.Stored.mayDangle(Site))
      return;
    Reach Found = Now.Stored.follow(Site, Look::Never);
    // A kernel may have stored the pointer, or replaced it.
    if (!Found.PossiblyDangling.empty() || !Found.Dangling.empty())
      Found = Now.Stored.follow(Site, Look::IfIdle);
    for (const auto &[Id, Word] : Found.Dangling) {
      Found.PossiblyDangling.erase(Id);
      check(Site, Word);
    }
    if (Found.Unread)
      giveUp(Site);
    else if (Found.Unsettled || !Found.PossiblyDangling.empty())
      doubt(Site.Tag, Site.On, Site.roots(), Now.Queued.launchCount());
  }

  void answer(const LaunchSite &Site, const Reach &Found,
              const std::set<MemoryId> &FreedLater) override {
    if (Found.Unread)
      giveUp(Site);
    for (const auto &[Id, Word] : Found.Dangling)
      if (!FreedLater.contains(Id))
        Open.list(Site, Word);
  }

  void giveUp(const LaunchSite &Site) {
    if (std::exchange(Search, Stage::GivenUp) != Stage::Running)
      return;
    Now.Stored.stopFollowing();
    Open.listUnsearched(Site, OpenUses::Launches::ThisAndLater);
  }

  void report(const LaunchSite &Site, const PointerArgument &Word,
              const Allocation &A, const char *Evidence = nullptr) {
    Violation Seen =
        useAfterFree(Word.describe() + " points to freed managed memory",
                     launchNote(Site), A);
    if (Evidence)
      Seen.Notes.push_back({Evidence});
    Now.report(Seen);
  }

  PointerUses Uses{Now};
  OpenUses Open{Now, Rule::UseAfterFree, "freed memory"};
  /// Of freed memory, and only while a launch is in flight.
  Snapshots Before{Now};
  /// For each launch in flight, the words that it may or may not use.
  std::map<WorkTag, std::vector<PointerArgument>> Watched;
  Stage Search = Stage::Needless;
  bool AnyUnmapped = false;
  /// Whether the report says that some freed memory goes unwatched.
  bool Listed = false;
};

} // namespace

std::unique_ptr<Observer> makeUseAfterFree(State &Now) {
  return std::make_unique<UseAfterFree>(Now);
}

} // namespace umguard
