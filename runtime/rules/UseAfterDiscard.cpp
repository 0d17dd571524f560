// use-after-discard: discarded pages have no contents until something writes
// or prefetches them.

#include "runtime/rules/Doubts.h"
#include "runtime/rules/Notes.h"
#include "runtime/rules/PointerUses.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/Reachability.h"
#include "runtime/support/RangeMap.h"

#include <map>
#include <set>

namespace umguard {
namespace {

/// It asks which of the allocations that were discarded a kernel could get to.
class UseAfterDiscard final : public DoubtingObserver<std::set<MemoryId>> {
public:
  using DoubtingObserver::DoubtingObserver;

  void hinted(Allocation &A, const AppliedHint &Hint) override {
    if (!Hint.Discarded.empty()) {
      Discard &Call = Calls[{Hint.By.Calls, Hint.Discarded.Begin}];
      Call = {Hint.By, Launches};
      Discarded.assign(Hint.Discarded, &Call);
      Affected[A.Memory.Id] = A.Bytes;
    }
    Discarded.assign(Hint.Prefetched, nullptr);
  }

  bool forbids(Allocation &A, const HostAccess &Use) override {
    const Discard *Last = Use.Write ? nullptr : discardOf(Use.Bytes);
    if (!Last)
      return false;
    if (Last->Launches != Launches) {
      Now.Reports.undecided(
          Rule::UseAfterDiscard,
          "whether a kernel has written the discarded memory that is read",
          Use.stack());
      return false;
    }
    Now.report({Rule::UseAfterDiscard,
                subjectAndVerb(Use) +
                    " managed memory that was discarded and not written since",
                {accessNote(A, Use),
                 note("discarded", Last->By, {StoryStep::Change, "discard"}),
                 allocationNote(A)}});
    return true;
  }

  bool needsEveryFault() const override { return Discarded.boundaries(); }

  void opened(Allocation &, const HostAccess &, Range Pages,
              Access How) override {
    if (How == Access::Write && Discarded.boundaries())
      Discarded.assign(Pages, nullptr);
  }

  void willTransfer(Allocation &A, const TransferOperand &Operand) override {
    if (Operand.Write)
      // What follows an allocation on its last page does not count.
      Discarded.assign({Operand.Bytes.Begin, Operand.Bytes.End == A.Bytes.End
                                                 ? A.Pages.End
                                                 : Operand.Bytes.End},
                       nullptr);
    else if (Operand.Dense)
      forbids(A, {Operand.Bytes, /*Write=*/false, Operand.By});
  }

  void willLaunch(const LaunchSite &Site) override {
    if (!Site.RunsKernels || !Discarded.boundaries())
      return;
    const Reach Found = Now.Stored.follow(Site, Look::IfIdle);
    std::erase_if(Affected,
                  [&](const auto &Entry) { return !discardOf(Entry.second); });
    for (const auto &[Id, Bytes] : Affected) {
      if (Found.Certain.contains(Id))
        continue;
      if (Found.Unread)
        listUndecided(Site);
      else if (Found.leavesOpen(Id))
        doubt(Site.Tag, Site.On, Site.roots(), Now.Queued.launchCount())
            .insert(Id);
    }
    for (const auto &[Id, Word] : Found.Certain) {
      const Allocation &A = *pointee(Now.Memory, Word);
      const PointerArgument *Stored = Found.storedPointerTo(Id);
      if (!discardOf(A.Bytes) ||
          (!Found.Unread && !Found.Unsettled &&
           Uses.of(Site, Stored ? *Stored : Word, A) == ptx::Use::Never))
        continue;
      checkArgument(Site, Word, A);
      if (!Word.ReadOnly)
        Discarded.assign(A.Pages, nullptr);
    }
    ++Launches;
  }

  void freed(Allocation &A) override {
    Discarded.assign(A.Pages, nullptr);
    Affected.erase(A.Memory.Id);
  }

private:
  struct Discard {
    CallSite By;
    /// The value of `Launches` then.
    unsigned Launches = 0;
  };

  /// The call that discarded any of the bytes, or null.
  const Discard *discardOf(Range Bytes) const {
    const Discard *First = nullptr;
    Discarded.forEach(Bytes, [&](Range, const Discard *Each) {
      First = First ? First : Each;
    });
    return First;
  }

  /// A kernel can only read through a pointer to const. Through any other it
  /// may well write first, which is what a discard prepares for.
  void checkArgument(const LaunchSite &Site, const PointerArgument &Word,
                     const Allocation &A) {
    const Discard *Last = Discarded.at(Word.Value);
    if (Last && Word.ReadOnly && !Word.Indirect && Last->Launches == Launches &&
        Uses.of(Site, Word,
                {PointerUses::pointersTo(A), Discarded.runAt(Word.Value)}) ==
            ptx::Use::Surely)
      Now.report(
          {Rule::UseAfterDiscard,
           Word.describe() +
               " reads managed memory that was discarded and not written since",
           {launchNote(Site),
            note("discarded", Last->By, {StoryStep::Change, "discard"}),
            allocationNote(A)}});
    else
      listUndecided(Site);
  }

  void answer(const LaunchSite &Site, const Reach &Found,
              const std::set<MemoryId> &Asked) override {
    auto IsReached = [&](MemoryId Id) { return Found.Certain.contains(Id); };
    if (Found.Unread || std::ranges::any_of(Asked, IsReached))
      listUndecided(Site);
  }

  void listUndecided(const LaunchSite &Site) {
    Now.Reports.undecided(Rule::UseAfterDiscard,
                          "whether " + Site.What +
                              " writes discarded memory before it reads it",
                          Site.From.Calls);
  }

  PointerUses Uses{Now};
  /// The allocations of which some pages may be discarded.
  std::map<MemoryId, Range> Affected;
  /// Points into `Calls`.
  RangeMap<const Discard *> Discarded;
  std::map<std::pair<StackRef, Address>, Discard> Calls;
  /// Counts the launches while anything was discarded. A kernel can reach
  /// memory through globals too, so once one has run, nothing is surely
  /// unwritten.
  unsigned Launches = 0;
};

} // namespace

std::unique_ptr<Observer> makeUseAfterDiscard(State &Now) {
  return std::make_unique<UseAfterDiscard>(Now);
}

} // namespace umguard
