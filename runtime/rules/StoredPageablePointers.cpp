// gpu-access-to-pageable, for pointers that a kernel loads from memory. On most
// devices their use faults. One that reaches ordinary host memory gives no such
// sign, so there memory is searched, and the PTX decides.

#include "runtime/rules/Doubts.h"
#include "runtime/rules/Notes.h"
#include "runtime/rules/OpenUses.h"
#include "runtime/rules/PointerUses.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/ForeignMemory.h"

#include <utility>
#include <variant>

namespace umguard {
namespace {

class StoredPageablePointers final : public DoubtingObserver<std::monostate> {
public:
  using DoubtingObserver::DoubtingObserver;

  void willSubmit(const Submission &Work, Stream On, CallSite By) override {
    // Another thread may get here while the lock is released.
    if (Search == Stage::Wanted && mayGoUnnoticed(On, By) &&
        Now.Code.followsPointers(Work.Kernels, On.Device, By.Calls, Now.Lock) &&
        Search == Stage::Wanted) {
      Search = Stage::Running;
      Now.Stored.startFindingPageable();
    }
  }

  void willLaunch(const LaunchSite &Site) override {
    if (Search != Stage::Running || !Site.RunsKernels ||
        !Site.loadsPointers() || !mayGoUnnoticed(Site.On, Site.From))
      return;
    const auto Found = Now.Stored.survey(Site);
    for (const auto &[Bytes, Word] : Found->Pageable)
      check(Site, Word, Bytes);
    if (Found->Unread || !Site.RootsComplete)
      giveUp(Site);
    else if (Found->Unsettled)
      doubt(Site.Tag, Site.On, Site.roots(), Now.Queued.launchCount());
  }

private:
  enum class Stage : std::uint8_t { Wanted, Running, GivenUp };

  /// Libraries keep host pointers for modes that their kernels do not take.
  bool mayGoUnnoticed(Stream On, CallSite By) {
    return Now.Target.Devices[On.Device].PageableAccess &&
           !Now.Code.isLibrarys(By.Calls);
  }

  void check(const LaunchSite &Site, const PointerArgument &Word, Range Bytes) {
    const ptx::Use Verdict = Uses.of(Site, Word, {Bytes});
    if (Verdict == ptx::Use::Never)
      return;
    if (Verdict == ptx::Use::Maybe)
      return Open.list(Site, Word);
    if (const char *Kind = pageableKind(Word.Value))
      Now.report({Rule::GpuAccessToPageable,
                  Word.describe() + " points to " + Kind +
                      " memory, which the GPU cannot reach on this platform",
                  {launchNote(Site)}});
  }

  void answer(const LaunchSite &Site, const Reach &Found,
              const std::monostate &) override {
    if (Found.Unread)
      giveUp(Site);
    for (const auto &[Bytes, Word] : Found.Pageable)
      Open.list(Site, Word);
  }

  void giveUp(const LaunchSite &Site) {
    if (std::exchange(Search, Stage::GivenUp) != Stage::Running)
      return;
    Now.Stored.stopFindingPageable();
    Open.listUnsearched(Site, OpenUses::Launches::ThisAndLater);
  }

  PointerUses Uses{Now};
  OpenUses Open{Now, Rule::GpuAccessToPageable, "pageable memory"};
  Stage Search = Stage::Wanted;
};

} // namespace

std::unique_ptr<Observer> makeStoredPageablePointers(State &Now) {
  return std::make_unique<StoredPageablePointers>(Now);
}

} // namespace umguard
