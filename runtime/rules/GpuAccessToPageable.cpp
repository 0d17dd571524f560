// gpu-access-to-pageable. An argument that points to stack or heap memory is a
// warning, since the kernel may not use it, and an error once the GPU faults.
// On a device that cannot fault there, the PTX decides.

#include "runtime/rules/Notes.h"
#include "runtime/rules/PointerUses.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/ForeignMemory.h"
#include "runtime/state/Reachability.h"
#include "runtime/support/Mappings.h"

#include <set>

namespace umguard {
namespace {

class GpuAccessToPageable final : public Observer {
public:
  using Observer::Observer;

  void willLaunch(const LaunchSite &Site) override {
    // Where the launch cannot fault, a warning is all that there will be.
    const bool Faults = !Now.Target.Devices[Site.On.Device].PageableAccess;
    if (!Site.RunsKernels || (Site.Runs > 1 && Faults))
      return;
    std::vector<PointerArgument> Words = Site.Arguments;
    std::erase_if(Words, [&](const PointerArgument &Word) {
      if (Faults)
        return !Word.Declared;
      return mayBeManaged(Word.Value) || Now.Stored.isInBlock(Word.Value) ||
             (!isNew(Site, Word) && !Unused.contains({Site.Tag, Word.Value}));
    });
    if (Words.empty())
      return;
    LaunchSite Suspect = Site;
    Suspect.Arguments = std::move(Words);
    withoutLock(Now.Lock, [&] {
      // Libraries pass host pointers for a mode that the kernel does not take.
      if (!passesThroughCudaLibrary(Suspect.From.Calls))
        reportFirst(Suspect, /*Faulted=*/false);
    });
  }

  void gpuFaulted() override {
    std::vector<LaunchSite> Suspects;
    for (const Work &W : Now.Queued.model().pending())
      if (W.Kind == WorkKind::Active) {
        LaunchSite &Suspect = Suspects.emplace_back(Now.Queued.site(W.Tag));
        Suspect.Arguments = withMembers(Now.Memory, Suspect.Arguments);
      }
    withoutLock(Now.Lock, [&] {
      for (const LaunchSite &Suspect : Suspects)
        reportFirst(Suspect, /*Faulted=*/true);
    });
  }

private:
  /// Whether the site has not had a word near this one. Numbers in a struct
  /// often look like pointers, and asking about one takes a system call.
  bool isNew(const LaunchSite &Site, const PointerArgument &Word) {
    constexpr std::size_t MostRemembered = 1 << 16;
    if (Seen.size() == MostRemembered) {
      Seen.clear();
      Unused.clear();
    }
    return Seen.emplace(Site.Tag, roundDown(Word.Value, pageSize())).second;
  }

  /// Reports the first argument that points to ordinary host memory, and that
  /// the kernel may use. Call it without the lock.
  void reportFirst(const LaunchSite &Site, bool Faulted) {
    for (const PointerArgument &Word : Site.Arguments) {
      const char *Kind = Word.To ? pageableKind(Word.Value) : nullptr;
      if (!Kind || (!Word.Declared && Mappings().isFunctionTable(Word.Value)))
        continue;
      const ptx::Use Verdict = useOf(Site, Word);
      if (Verdict == ptx::Use::Never)
        continue;
      const bool CanFault = !Now.Target.Devices[Site.On.Device].PageableAccess;
      const bool Proven = Faulted || (!CanFault && Verdict == ptx::Use::Surely);
      Violation Found{Rule::GpuAccessToPageable,
                      Word.describe() + " points to " + Kind +
                          " memory, which the GPU cannot reach" +
                          (Faulted ? "" : " on this platform"),
                      {launchNote(Site)},
                      Proven};
      if (Faulted)
        Found.Notes.push_back({"the GPU then faulted on an illegal address"});
      else if (Verdict == ptx::Use::Maybe)
        Found.Notes.push_back(
            {"this is harmless if the kernel does not use it"});
      Now.report(Found);
      // A later argument may be sure to be used.
      if (Proven || CanFault)
        return;
    }
  }

  ptx::Use useOf(const LaunchSite &Site, const PointerArgument &Word) {
    const std::lock_guard Guard(Now.Lock);
    const ptx::Use Verdict = Uses.of(Site, Word, {Range::sized(Word.Value, 1)});
    if (Verdict == ptx::Use::Never)
      Unused.emplace(Site.Tag, Word.Value);
    else
      Unused.erase({Site.Tag, Word.Value});
    return Verdict;
  }

  PointerUses Uses{Now};
  std::set<std::pair<WorkTag, Address>> Seen;
  /// Words that a launch has left alone, as the next one may not.
  std::set<std::pair<WorkTag, Address>> Unused;
};

} // namespace

std::unique_ptr<Observer> makeGpuAccessToPageable(State &Now) {
  return std::make_unique<GpuAccessToPageable>(Now);
}

} // namespace umguard
