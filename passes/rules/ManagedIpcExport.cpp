// CUDA's IPC shares memory from `cudaMalloc`, and refuses managed memory.

#include "passes/analysis/events/DeviceUses.h"
#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class ManagedIpcExport final : public Checker {
public:
  using Checker::Checker;

  void onExport(ObservedPath Path, const std::string &Call,
                const Value &Pointer) override {
    std::vector<DeviceUse> Uses;
    addUses(Mem, Stack, *Path, Pointer, {.Happens = Confidence()}, Uses);
    for (const DeviceUse &Use : Uses)
      if (Mem.kind(Use.Object) == ObjectKind::Managed)
        reportHere({.Trust = Use.Happens,
                    .Message = quoted(Call) + " fails on " +
                               describe(Use.Object) +
                               ", since managed memory cannot be shared "
                               "between processes",
                    .Notes = {allocationNote(Use.Object)}});
  }
};

} // namespace

RuleDefinition defineManagedIpcExport() {
  return RuleDefinition::of<ManagedIpcExport>();
}

} // namespace umguard
