// Managed memory goes back through `cudaFree`, by its first address. Memory
// from `malloc` or `new` does not.

#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class ManagedDeallocMismatch final : public Checker {
public:
  using Checker::Checker;

  void onRelease(ObservedPath Path, const Release &Freed) override {
    const MemoryKind Kind = Mem.memoryKind(*Path, Freed.Pointer);
    const bool ForManaged = Freed.Expects == MemoryKind::Managed;
    if (Kind != MemoryKind::Managed &&
        !(ForManaged && Kind == MemoryKind::Pageable))
      return;
    const Value Address = Mem.targets(*Path, Freed.Pointer).Addresses.front();
    const char *Problem = nullptr;
    if (Kind == MemoryKind::Pageable)
      Problem = "which CUDA did not allocate";
    else if (Mem.info(Address.Base).Declaration)
      Problem = "which is a __managed__ variable";
    else if (!ForManaged)
      Problem = Machine.Profile.Name == "maca"
                    ? "which is managed memory and needs mcFree"
                    : "which is managed memory and needs cudaFree";
    else if (Freed.Pointer.isAddress() && !Address.Symbol &&
             Address.Offset != 0)
      Problem = "but not at the start of its allocation";
    if (Problem)
      reportHere({.Message = quoted(Freed.Call) + " is given " +
                             describe(Address.Base) + ", " + Problem,
                  .Notes = {allocationNote(Address.Base)}});
  }
};

} // namespace

RuleDefinition defineManagedDeallocMismatch() {
  return RuleDefinition::of<ManagedDeallocMismatch>();
}

} // namespace umguard
