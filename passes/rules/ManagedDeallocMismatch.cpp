// Managed memory goes back through `cudaFree`, by its first address. Memory
// from `malloc` or `new` does not.

#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/KindFlags.h"
#include "passes/rules/support/Checker.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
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
        noteRightRelease(*Path, Address.Base,
                         Wrong == All.Addresses.end() &&
                             Stack.enclosing().Path.certain());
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
    if (New.Trust.certain() || !Call)
      return static_cast<void>(report(std::move(New)));
    for (const Value &Address :
         llvm::make_filter_range(All.Addresses, ProblemWith)) {
      const Site Where = siteOf(*Path, Address.Base);
      if (Doubtful.contains(Where))
        continue;
      if (Findings.feasibility(New.Given, PathSolver::Aim::Refute) ==
          Feasibility::Impossible)
        return;
      const auto Calls = Stack.calls();
      Doubtful.try_emplace(Where,
                           Doubt{New, {llvm::find(Calls, Call), Calls.end()}});
    }
  }

  /// A class that keeps its allocator's kind beside its pointer has both
  /// releases, and a flag that chooses. Once that flag is forgotten, the
  /// analysis takes both branches with either pointer. That shows no fault if
  /// the flag stays true, and has been seen to choose rightly for memory from
  /// the same method.
  void onEnd() override {
    for (auto &[Where, One] : Doubtful)
      if (!isExplainedByFlag(Where, One.Calls))
        report(std::move(One.Suspected));
  }

private:
  struct Doubt {
    Claim Suspected;
    /// From the user's release outwards.
    std::vector<const llvm::Instruction *> Calls;
  };
  /// The instantiations of a template share this.
  using Source = std::pair<const llvm::DIFile *, unsigned>;
  /// A release, with what it is given.
  struct Site {
    ContextId Calls;
    MemoryKind Kind;
    /// The innermost method that led to the allocation, and the line in it.
    std::pair<Source, unsigned> Maker;

    auto operator<=>(const Site &) const = default;
  };

  static Source sourceOf(const llvm::Function &F) {
    const llvm::DISubprogram *Info = F.getSubprogram();
    return Info ? Source(Info->getFile(), Info->getLine()) : Source();
  }

  Site siteOf(const State &S, ObjectId Object) {
    const auto [Maker, IsNew] = Makers.try_emplace(Mem.info(Object).Origin);
    if (IsNew)
      for (const UserFrame &Frame : Stack.bareFrames(Maker->first))
        if (const llvm::DILocation *Loc = Frame.At->getDebugLoc();
            Loc && !Maker->second.second && isMethod(*Frame.At->getFunction()))
          Maker->second = {sourceOf(*Frame.At->getFunction()), Loc->getLine()};
    return {Stack.callPath(Stack.here()), Mem.memoryKind(S, Object),
            Maker->second};
  }

  void noteRightRelease(const State &S, ObjectId Object, bool IsCertain) {
    const Site Where = siteOf(S, Object);
    if (!Seen.insert({Where, IsCertain}).second)
      return;
    for (const UserFrame &Frame : Stack.bareFrames(Where.Calls)) {
      ReleasedRightly.try_emplace({Frame.At->getFunction(), Where.Kind},
                                  Frame.At);
      if (IsCertain)
        SeenToWork[{sourceOf(*Frame.At->getFunction()), Where.Maker.first}]
            .insert({Where.Maker.second, Where.Kind});
    }
  }

  bool isExplainedByFlag(const Site &Where,
                         llvm::ArrayRef<const llvm::Instruction *> Calls) {
    const llvm::Function *In =
        Calls.empty() ? nullptr : Calls.front()->getFunction();
    const auto Right = ReleasedRightly.find({In, Where.Kind});
    if (Right == ReleasedRightly.end() ||
        llvm::none_of(SeenToWork[{sourceOf(*In), Where.Maker.first}],
                      [&](const auto &Known) {
                        // Where the flag chooses between two kinds, one proves
                        // the other.
                        return Known.first == Where.Maker.second ||
                               Known.second != Where.Kind;
                      }))
      return false;
    const auto [Known, IsNew] =
        Faithful.try_emplace({Where.Calls, Right->second});
    if (IsNew)
      Known->second = isChosenByFaithfulFlag(*Calls.front(), *Right->second,
                                             Calls.drop_front());
    return Known->second;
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

  std::set<std::pair<Site, bool>> Seen;
  /// Where a function, or a callee of it, releases a kind of memory.
  std::map<std::pair<const llvm::Function *, MemoryKind>,
           const llvm::Instruction *>
      ReleasedRightly;
  /// For such a function and a method: the lines of that whose memory it has
  /// released with nothing in doubt, and the kinds of that memory.
  std::map<std::pair<Source, Source>, std::set<std::pair<unsigned, MemoryKind>>>
      SeenToWork;
  llvm::DenseMap<ContextId, std::pair<Source, unsigned>> Makers;
  llvm::DenseMap<std::pair<ContextId, const llvm::Instruction *>, bool>
      Faithful;
  llvm::MapVector<Site, Doubt, std::map<Site, unsigned>> Doubtful;
};

} // namespace

RuleDefinition defineManagedDeallocMismatch() {
  return RuleDefinition::of<ManagedDeallocMismatch>();
}

} // namespace umguard
