// virtual-call-across-sides. A kernel may use the members of any object, so one
// that the host constructed is blamed only if the kernel may use its table, and
// for a fault that nothing else which the kernel was given explains.

#include "runtime/rules/Notes.h"
#include "runtime/rules/PointerUses.h"
#include "runtime/rules/Rules.h"
#include "runtime/state/ForeignMemory.h"
#include "runtime/state/Reachability.h"
#include "runtime/support/Mappings.h"
#include "runtime/support/Text.h"

namespace umguard {
namespace {

class VirtualCallAcrossSides final : public Observer {
public:
  using Observer::Observer;

  void gpuFaulted() override {
    std::optional<Violation> Seen;
    bool Explained = false;
    for (const Work &W : Now.Queued.model().pending()) {
      if (W.Kind != WorkKind::Active)
        continue;
      const LaunchSite &Site = Now.Queued.site(W.Tag);
      for (const PointerArgument &Word :
           withMembers(Now.Memory, Site.Arguments)) {
        const Allocation *A = pointee(Now.Memory, Word);
        if (!Word.To || !pageableKind(Word.Value))
          Explained |= A && A->Freed;
        else if (!Mappings().isFunctionTable(Word.Value))
          Explained = true;
        else if (!Seen && mayUseTable(Site, Word))
          Seen = {Rule::VirtualCallAcrossSides,
                  "kernel " + quote(Word.To->Name) +
                      " is given an object whose virtual functions are the "
                      "host's",
                  {launchNote(Site),
                   {"the GPU then faulted on an illegal address"}}};
      }
    }
    if (Seen && !Explained)
      Now.report(*Seen);
  }

private:
  bool mayUseTable(const LaunchSite &Site, const PointerArgument &Word) {
    constexpr std::uint64_t FarthestEntry = 64 * KiB;
    const Range Table{Word.Value - FarthestEntry, Word.Value + FarthestEntry};
    return Uses.of(Site, Word, {Range::sized(Word.Value, 1), Table}) !=
           ptx::Use::Never;
  }

  PointerUses Uses{Now};
};

} // namespace

std::unique_ptr<Observer> makeVirtualCallAcrossSides(State &Now) {
  return std::make_unique<VirtualCallAcrossSides>(Now);
}

} // namespace umguard
