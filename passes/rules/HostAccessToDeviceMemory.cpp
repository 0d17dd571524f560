// Memory from `cudaMalloc` and its kin is not mapped for the CPU.

#include "passes/analysis/events/DeviceUses.h"
#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class HostAccessToDeviceMemory final : public Checker {
public:
  using Checker::Checker;

  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &All) override {
    if (Mem.kind(Access.Object) != ObjectKind::Device || !isNew(Access.At))
      return;
    report({Access.At,
            Access.Happens &
                Confidence::knownIf(!Mem.info(Access.Object).MayBeReplaced) &
                Stack.enclosing().Path &
                confidenceInKinds(Mem, Stack, *Path, All.Pointer),
            describe(Access) + ", which only the GPU can reach",
            describe(Access) + ", and whether that is memory which only the "
                               "GPU can reach could not be decided",
            Mem.info(Access.Object).Origin
                ? std::vector{allocationNote(Access.Object)}
                : std::vector<Note>()});
  }
};

} // namespace

RuleDefinition defineHostAccessToDeviceMemory() {
  return RuleDefinition::of<HostAccessToDeviceMemory>();
}

} // namespace umguard
