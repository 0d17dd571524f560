// gpu-access-to-pageable. An argument that points to stack or heap memory is a
// warning, since the kernel may not use it, and an error once the GPU faults.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/ForeignMemory.h"
#include "runtime/state/Reachability.h"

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
    std::vector<PointerArgument> Words =
        Faults || Site.Runs > 1 ? Site.Arguments
                                : withMembers(Now.Memory, Site.Arguments);
    std::erase_if(Words, [&](const PointerArgument &Word) {
      if (Faults)
        return !Word.Declared;
      return mayBeManaged(Word.Value) || Now.Stored.isInBlock(Word.Value) ||
             !isNew(Site, Word);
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
    if (Seen.size() == MostRemembered)
      Seen.clear();
    return Seen.emplace(Site.Tag, roundDown(Word.Value, pageSize())).second;
  }

  /// Reports the first argument that points to ordinary host memory.
  void reportFirst(const LaunchSite &Site, bool Faulted) const {
    for (const PointerArgument &Word : Site.Arguments) {
      const char *Kind = Word.To ? pageableKind(Word.Value) : nullptr;
      if (!Kind || (!Word.Declared && isFunctionTable(Word.Value)) ||
          Now.Modules.isIgnored(Word))
        continue;
      Now.report(
          {Rule::GpuAccessToPageable,
           Word.describe() + " points to " + Kind +
               " memory, which the GPU cannot reach" +
               (Faulted ? "" : " on this platform"),
           {launchNote(Site),
            {Faulted ? "the GPU then faulted on an illegal address"
                     : "this is harmless if the kernel does not use it"}},
           Faulted});
      return;
    }
  }

  std::set<std::pair<WorkTag, Address>> Seen;
};

} // namespace

std::unique_ptr<Observer> makeGpuAccessToPageable(State &Now) {
  return std::make_unique<GpuAccessToPageable>(Now);
}

} // namespace umguard
