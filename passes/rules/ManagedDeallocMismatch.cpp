// Managed memory goes back through `cudaFree`, by its first address. Memory
// from `malloc` or `new` does not.

#include "passes/rules/support/Checker.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Instruction.h"

namespace umguard {
namespace {

class ManagedDeallocMismatch final : public Checker {
public:
  using Checker::Checker;

  void onRelease(ObservedPath Path, const Release &Freed) override {
    const MemoryKind Kind = Mem.memoryKind(*Path, Freed.Pointer);
    if (Kind != MemoryKind::Managed && Kind != MemoryKind::Pageable)
      return;
    const Value Address = Mem.targets(*Path, Freed.Pointer).Addresses.front();
    const char *Problem = findProblem(Freed, Kind, Address);
    const llvm::Instruction *Call = Stack.userInstruction();
    const Choice Here{Call ? Call->getFunction() : nullptr, Kind};
    if (!Problem) {
      if (const ContextId Calls = Stack.callPath(Stack.here());
          Seen.insert({Calls, Kind}).second)
        for (const UserFrame &Frame : Stack.frames(Calls))
          ReleasedRightly.insert({Frame.At->getFunction(), Kind});
      return;
    }
    Claim New{.At = Stack.here(),
              .Trust = Stack.enclosing().Path,
              .Message = quoted(Freed.Call) + " is given " +
                         describe(Address.Base) + ", " + Problem,
              .Notes = {allocationNote(Address.Base)}};
    if (New.Trust.certain())
      report(std::move(New));
    else
      Doubtful.try_emplace({Here, Call}, std::move(New));
  }

  /// A container that keeps its allocator's kind beside its pointer has both
  /// releases, and a flag that chooses. Once that flag is forgotten, the
  /// analysis takes both branches with either pointer. That shows no fault of
  /// the program's.
  void onEnd() override {
    for (auto &[Where, Suspected] : Doubtful)
      if (!ReleasedRightly.contains(Where.first))
        report(std::move(Suspected));
  }

private:
  /// A function, and a kind of memory that it or a callee releases.
  using Choice = std::pair<const llvm::Function *, MemoryKind>;

  const char *findProblem(const Release &Freed, MemoryKind Kind,
                          const Value &Address) const {
    const bool ForManaged = Freed.Expects == MemoryKind::Managed;
    if (Kind == MemoryKind::Pageable)
      return ForManaged ? "which CUDA did not allocate" : nullptr;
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

  std::set<std::pair<ContextId, MemoryKind>> Seen;
  std::set<Choice> ReleasedRightly;
  llvm::MapVector<
      std::pair<Choice, const llvm::Instruction *>, Claim,
      std::map<std::pair<Choice, const llvm::Instruction *>, unsigned>>
      Doubtful;
};

} // namespace

RuleDefinition defineManagedDeallocMismatch() {
  return RuleDefinition::of<ManagedDeallocMismatch>();
}

} // namespace umguard
