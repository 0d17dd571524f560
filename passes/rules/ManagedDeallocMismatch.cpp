// Managed memory goes back through `cudaFree`, by its first address. Memory
// from `malloc` or `new` does not.

#include "passes/rules/support/Checker.h"

#include "llvm/ADT/STLExtras.h"

#include "llvm/IR/Instruction.h"

namespace umguard {
namespace {

class ManagedDeallocMismatch final : public Checker {
public:
  using Checker::Checker;

  void onRelease(ObservedPath Path, const Release &Freed) override {
    const Targets All = Mem.targets(*Path, Freed.Pointer);
    auto ProblemWith = [&](const Value &Address) {
      return findProblem(Freed, Mem.memoryKind(*Path, Address.Base), Address);
    };
    const Value *Wrong = llvm::find_if(All.Addresses, ProblemWith);
    if (Wrong == All.Addresses.end())
      return;
    Claim New{.Message = quoted(Freed.Call) + " is given " +
                         describe(Wrong->Base) + ", " + ProblemWith(*Wrong),
              .Notes = {allocationNote(Wrong->Base)}};
    if (!llvm::all_of(All.Addresses, ProblemWith)) {
      New.Trust = All.Each;
      New.Given = Mem.values().whenever(Freed.Pointer, [&](const Value &One) {
        return One.isAddress() && ProblemWith(One);
      });
    }
    reportHere(std::move(New));
  }

private:
  const char *findProblem(const Release &Freed, MemoryKind Kind,
                          const Value &Address) const {
    const bool ForManaged = Freed.Expects == MemoryKind::Managed;
    if (Kind == MemoryKind::Pageable)
      return ForManaged ? "which CUDA did not allocate" : nullptr;
    if (Kind != MemoryKind::Managed)
      return nullptr;
    if (Mem.info(Address.Base).Declaration)
      return "which is a __managed__ variable";
    if (!ForManaged)
      return Machine.Profile.Name == "maca"
                 ? "which is managed memory and needs mcFree"
                 : "which is managed memory and needs cudaFree";
    if (Freed.Pointer.isAddress() && !Address.Symbol && Address.Offset != 0)
      return "but not at the start of its allocation";
    return nullptr;
  }
};

} // namespace

RuleDefinition defineManagedDeallocMismatch() {
  return RuleDefinition::of<ManagedDeallocMismatch>();
}

} // namespace umguard
