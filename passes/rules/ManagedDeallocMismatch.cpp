// Managed memory goes back through `cudaFree`, by its first address. Memory
// from `malloc` or `new` does not.

#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/rules/support/Checker.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Function.h"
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
    for (const Value &Address : All.Addresses)
      if (!ProblemWith(Address))
        noteRightRelease(Mem.memoryKind(*Path, Address.Base));
    if (Wrong == All.Addresses.end())
      return;
    Claim New{.At = Stack.here(),
              .Trust = Stack.enclosing().Path,
              .Message = quoted(Freed.Call) + " is given " +
                         describe(Wrong->Base) + ", " + ProblemWith(*Wrong),
              .Notes = {allocationNote(Wrong->Base)}};
    if (!llvm::all_of(All.Addresses, ProblemWith)) {
      if (!All.Each.must() && isInStandardAllocator())
        return;
      New.Trust &= All.Each;
      New.Given = Mem.values().whenever(Freed.Pointer, [&](const Value &One) {
        return One.isAddress() && ProblemWith(One);
      });
    }
    const llvm::Instruction *Call = Stack.userInstruction();
    if (New.Trust.certain() || !Call || !isInMethod())
      report(std::move(New));
    else
      Doubtful.try_emplace(
          {{Call->getFunction(), Mem.memoryKind(*Path, Wrong->Base)}, Call},
          std::move(New));
  }

  /// A class that keeps its allocator's kind beside its pointer has both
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

  void noteRightRelease(MemoryKind Kind) {
    if (const ContextId Calls = Stack.callPath(Stack.here());
        Seen.insert({Calls, Kind}).second)
      for (const UserFrame &Frame : Stack.frames(Calls))
        ReleasedRightly.insert({Frame.At->getFunction(), Kind});
  }

  bool isInMethod() const {
    return llvm::any_of(Stack.frames(Stack.here()), [](const UserFrame &Frame) {
      return isMethod(*Frame.At->getFunction());
    });
  }

  /// A container gives `std::allocator` back only what it got from it.
  bool isInStandardAllocator() const {
    const llvm::Function &Caller = *Stack.current()->getFunction();
    return isSystem(Caller) && Caller.getName().contains("new_allocator");
  }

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
