// wrong-stream-access, judged from a launch's arguments. A pointer parameter
// counts as used. Any other word may be unused, so it is an error only if the
// kernel is seen to write through it.

#include "runtime/rules/Notes.h"
#include "runtime/rules/PendingPointers.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <map>

namespace umguard {
namespace {

class WrongStreamAccess final : public Observer {
public:
  WrongStreamAccess(State &Now, Snapshots &Before)
      : Observer(Now), Before(Before) {}

  void allocated(Allocation &A) override { attached(A); }
  void attached(Allocation &A) override {
    AnyAttached |=
        Now.Queued.model().attachment(A.Memory).Kind != AttachKind::Global;
  }

  void willLaunch(const LaunchSite &Site) override {
    if (!AnyAttached)
      return;
    Doubtful.erase(Site.Tag);
    for (const PointerArgument &Word : pointersOf(Site)) {
      Allocation *A = outOfReach(Site, Word);
      if (!A)
        continue;
      if (Word.Indirect && Site.Runs > WatchedRuns) {
        listUndecided(Site, Word);
        continue;
      }
      if (Word.Declared)
        report(Site, Word, *A, /*Proven=*/true);
      // If the run goes on, the work should at least see the data.
      Now.Pages.close(*A);
      if (Word.Declared || !Word.To)
        continue;
      Doubtful[Site.Tag].push_back(Word);
      Before.drop(*A);
      if (Before.canWait() && Now.Queued.launchesInFlight() == 1 &&
          !Now.Queued.model().blocker(A->Memory))
        Before.take(*A);
    }
  }

  void didLaunch(const LaunchSite &Site) override {
    const auto Words = Doubtful.extract(Site.Tag);
    if (!Words)
      return;
    for (const PointerArgument &Word : Words.mapped()) {
      Allocation *A = outOfReach(Site, Word);
      if (!A)
        continue;
      // If no work that may write the memory is under way, a change is this
      // kernel's.
      const bool Wrote = Now.Queued.launchesInFlight() == 0 &&
                         !Now.Queued.model().blocker(A->Memory) &&
                         Before.changesSoon(*A, A->Bytes);
      // An object often holds the buffers of all streams.
      if (Word.Indirect && !Wrote)
        listUndecided(Site, Word);
      else
        report(Site, Word, *A, Wrote);
    }
  }

private:
  /// In this many launches from a site, stored pointers are followed to their
  /// ends, and their targets are watched.
  static constexpr unsigned WatchedRuns = 8;

  std::vector<PointerArgument> pointersOf(const LaunchSite &Site) {
    const std::vector<PointerArgument> Given =
        pointersGivenTo(Now, Site, Rule::WrongStreamAccess);
    if (Site.Runs > WatchedRuns)
      return withMembers(Now.Memory, Given);
    std::vector<PointerArgument> Words = Site.Arguments;
    std::ranges::copy_if(
        reachableFrom(Now.Memory, Given), std::back_inserter(Words),
        [](const PointerArgument &Word) { return Word.Indirect && Word.To; });
    return Words;
  }

  void listUndecided(const LaunchSite &Site, const PointerArgument &Word) {
    if (Word.To)
      Now.Reports.undecided(
          Rule::WrongStreamAccess,
          "whether " + Word.describe() +
              " is used, which points to memory attached elsewhere",
          Site.From.Calls);
  }

  /// The allocation that the word points to, if the launch may not touch it.
  Allocation *outOfReach(const LaunchSite &Site, const PointerArgument &Word) {
    Allocation *A = pointee(Now.Memory, Word);
    return A && !A->Freed &&
                   !Now.Queued.model().deviceMayAccess(A->Memory, Site.On)
               ? A
               : nullptr;
  }

  void report(const LaunchSite &Site, const PointerArgument &Word,
              const Allocation &A, bool Proven) {
    Violation Seen{Rule::WrongStreamAccess,
                   Word.describe() + " points to memory attached to " +
                       describeAttachment(Now.Queued.model(), A) +
                       ", but the kernel runs on " +
                       Handles::describe(Site.On.Id),
                   {launchNote(Site)},
                   Proven};
    addAttachmentNotes(Seen, A);
    if (!Proven)
      Seen.Notes.push_back({"this is harmless if the kernel does not use it"});
    Now.report(Seen);
  }

  Snapshots &Before;
  bool AnyAttached = false;
  /// For each launch in flight, the words that are faulty only if it uses them.
  std::map<WorkTag, std::vector<PointerArgument>> Doubtful;
};

} // namespace

std::unique_ptr<Observer> makeWrongStreamAccess(State &Now, Snapshots &Before) {
  return std::make_unique<WrongStreamAccess>(Now, Before);
}

} // namespace umguard
