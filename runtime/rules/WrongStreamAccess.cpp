// wrong-stream-access, judged from a launch's pointers. It is an error if the
// PTX shows that the launch uses one, or if the kernel is seen to write through
// it.

#include "runtime/rules/Doubts.h"
#include "runtime/rules/Notes.h"
#include "runtime/rules/OpenUses.h"
#include "runtime/rules/PointerUses.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"

#include <map>
#include <set>

namespace umguard {
namespace {

/// What is needed to judge pointers that turn up after a kernel has ended.
struct LatePointers {
  Stream On;
  /// The allocations that were judged at a launch, and those whose attachment
  /// has changed since.
  std::set<MemoryId> Judged, Reattached;
};

class WrongStreamAccess final : public DoubtingObserver<LatePointers> {
public:
  WrongStreamAccess(State &Now, Snapshots &Before)
      : DoubtingObserver(Now), Before(Before) {}

  void allocated(Allocation &A) override {
    if (A.Memory.Initial != AttachKind::Global)
      watch(A);
  }
  void attached(Allocation &A) override {
    forEachQuestion(
        [&](LatePointers &Each) { Each.Reattached.insert(A.Memory.Id); });
    if (Now.Queued.model().attachment(A.Memory).Kind != AttachKind::Global)
      watch(A);
  }
  void freed(Allocation &A) override { Attached.erase(A.Memory); }

  void willLaunch(const LaunchSite &Site) override {
    if (Attached.empty())
      return;
    Doubtful.erase(Site.Tag);
    for (const PointerArgument &Word : pointersOf(Site)) {
      Allocation *A = outOfReach(Site, Word);
      const ptx::Use Verdict = A ? Uses.of(Site, Word, *A) : ptx::Use::Never;
      if (Verdict == ptx::Use::Never)
        continue;
      if (Verdict == ptx::Use::Surely) {
        report(Site, Word, *A);
      } else if (Word.Indirect && Site.Runs > WatchedRuns) {
        Open.list(Site, Word);
        continue;
      }
      // If the run goes on, the work should at least see the data.
      Now.Pages.close(*A);
      // The driver may let the CPU make a copy in a graph.
      if (Verdict == ptx::Use::Maybe && !Word.To &&
          Now.Queued.model().attachment(A->Memory).Kind == AttachKind::Single)
        Open.list(Site, Word);
      if (Verdict == ptx::Use::Surely || !Word.To)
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
      if (Wrote)
        report(Site, Word, *A);
      else
        Open.list(Site, Word);
    }
  }

private:
  /// In this many launches from a site, the targets of stored pointers are
  /// watched.
  static constexpr unsigned WatchedRuns = 8;

  void watch(const Allocation &A) {
    Attached.insert(A.Memory);
    if (Now.Target.checks(Rule::WrongStreamAccess))
      Now.Stored.startFollowing();
  }

  bool anyOutOfReach(Stream On) const {
    return std::ranges::any_of(Attached, [&](ManagedMemory Each) {
      return !Now.Queued.model().deviceMayAccess(Each, On);
    });
  }

  /// The arguments, and the stored pointers that they and the variables lead
  /// to.
  std::vector<PointerArgument> pointersOf(const LaunchSite &Site) {
    std::vector<PointerArgument> Words = Site.Arguments;
    if (!Site.RunsKernels || !Now.Stored.isFollowing() || !Site.loadsPointers())
      return Words;
    Reach Found = Now.Stored.follow(Site, Look::Never);
    auto IsInDoubt = [&] {
      return std::ranges::any_of(Found.Possible, [&](const auto &Entry) {
        return !Found.Certain.contains(Entry.first) &&
               outOfReach(Site, Entry.second);
      });
    };
    if (IsInDoubt())
      Found = Now.Stored.follow(Site, Look::IfIdle);
    for (const auto &[Id, Word] : Found.Certain)
      if (const PointerArgument *Stored = Found.storedPointerTo(Id))
        Words.push_back(*Stored);

    if (Found.Unread && anyOutOfReach(Site.On)) {
      Open.listUnsearched(Site, OpenUses::Launches::This);
    } else if (IsInDoubt() || (Found.Unsettled && anyOutOfReach(Site.On))) {
      LatePointers &Later =
          doubt(Site.Tag, Site.On, Site.roots(), Now.Queued.launchCount());
      Later.On = Site.On;
      for (const auto &[Id, Word] : Found.Certain)
        if (Found.storedPointerTo(Id))
          Later.Judged.insert(Id);
    }
    return Words;
  }

  void answer(const LaunchSite &Site, const Reach &Found,
              const LatePointers &Asked) override {
    if (Found.Unread)
      Open.listUnsearched(Site, OpenUses::Launches::This);
    for (const auto &[Id, Word] : Found.Certain)
      if (const PointerArgument *Stored = Found.storedPointerTo(Id);
          Stored && !Asked.Judged.contains(Id) &&
          (Asked.Reattached.contains(Id) ||
           !Now.Queued.model().deviceMayAccess(
               pointee(Now.Memory, Word)->Memory, Asked.On)))
        Open.list(Site, *Stored);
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
              const Allocation &A) {
    Violation Seen{
        Rule::WrongStreamAccess,
        Word.describe() + " points to memory attached to " +
            describeAttachment(Now.Queued.model(), A) +
            (Word.To ? ", but the kernel runs on " : ", but it runs on ") +
            Handles::describe(Site.On.Id),
        {launchNote(Site)}};
    addAttachmentNotes(Seen, A);
    Now.report(Seen);
  }

  Snapshots &Before;
  PointerUses Uses{Now};
  OpenUses Open{Now, Rule::WrongStreamAccess, "memory attached elsewhere"};
  /// The live allocations that have ever been attached other than globally.
  std::set<ManagedMemory> Attached;
  /// For each launch in flight, the words that are faulty only if it uses them.
  std::map<WorkTag, std::vector<PointerArgument>> Doubtful;
};

} // namespace

std::unique_ptr<Observer> makeWrongStreamAccess(State &Now, Snapshots &Before) {
  return std::make_unique<WrongStreamAccess>(Now, Before);
}

} // namespace umguard
