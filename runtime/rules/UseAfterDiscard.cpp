// use-after-discard: discarded pages have no contents until something writes
// or prefetches them.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"
#include "runtime/support/RangeMap.h"

#include <map>

namespace umguard {
namespace {

class UseAfterDiscard final : public Observer {
public:
  using Observer::Observer;

  void hinted(Allocation &, const AppliedHint &Hint) override {
    if (!Hint.Discarded.empty())
      Discarded.assign(
          Hint.Discarded,
          &Calls.try_emplace({Hint.By.Calls, Hint.By.Thread}, Hint.By)
               .first->second);
    Discarded.assign(Hint.Prefetched, nullptr);
  }

  bool forbids(Allocation &A, const HostAccess &Use) override {
    const CallSite *Discard = Use.Write ? nullptr : discardOf(Use.Bytes);
    if (Discard)
      Now.report(
          {Rule::UseAfterDiscard,
           subjectAndVerb(Use) +
               " managed memory that was discarded and not written since",
           {accessNote(A, Use), note("discarded", *Discard),
            allocationNote(A)}});
    return Discard;
  }

  void opened(Allocation &, const HostAccess &, Range Pages,
              Access How) override {
    if (How == Access::Write && Discarded.boundaries())
      Discarded.assign(Pages, nullptr);
  }

  void willTransfer(Allocation &A, const TransferOperand &Operand) override {
    if (Operand.Write)
      Discarded.assign(Operand.Bytes, nullptr);
    else if (Operand.Dense)
      forbids(A, {Operand.Bytes, /*Write=*/false, Operand.By});
  }

  void willLaunch(const LaunchSite &Site) override {
    // A kernel can reach anything, so nothing is known to be unwritten now.
    if (Site.RunsKernels && Discarded.boundaries())
      Discarded = {};
  }

  void freed(Allocation &A) override { Discarded.assign(A.Pages, nullptr); }

private:
  /// The call that discarded any of the bytes, or null.
  const CallSite *discardOf(Range Bytes) const {
    const CallSite *First = nullptr;
    Discarded.forEach(
        Bytes, [&](Range, const CallSite *By) { First = First ? First : By; });
    return First;
  }

  /// Points into `Calls`.
  RangeMap<const CallSite *> Discarded;
  std::map<std::pair<StackRef, int>, CallSite> Calls;
};

} // namespace

std::unique_ptr<Observer> makeUseAfterDiscard(State &Now) {
  return std::make_unique<UseAfterDiscard>(Now);
}

} // namespace umguard
