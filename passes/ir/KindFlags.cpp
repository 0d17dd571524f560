#include "passes/ir/KindFlags.h"

#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionNames.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard {
namespace {

struct ClassMember {
  const llvm::Type *Class = nullptr;
  const llvm::Value *Index = nullptr;

  bool operator==(const ClassMember &) const = default;
};

ClassMember memberAt(const llvm::Value &Address) {
  const auto *Step = llvm::dyn_cast<llvm::GetElementPtrInst>(&Address);
  if (!Step || !Step->getSourceElementType()->isStructTy() ||
      Step->getNumIndices() != 2)
    return {};
  return {Step->getSourceElementType(), Step->getOperand(2)};
}

/// The member that `V` is read from or tests, here or in a caller.
ClassMember memberBehind(const llvm::Value *V,
                         llvm::ArrayRef<const llvm::Instruction *> Callers) {
  V = llvm::getUnderlyingObject(V);
  if (const auto *Load = llvm::dyn_cast<llvm::LoadInst>(V))
    return memberAt(*Load->getPointerOperand());
  if (llvm::isa<llvm::CastInst, llvm::ICmpInst>(V))
    return memberBehind(llvm::cast<llvm::User>(V)->getOperand(0), Callers);
  const auto *Parameter = llvm::dyn_cast<llvm::Argument>(V);
  const auto *Call =
      Callers.empty() ? nullptr : llvm::dyn_cast<llvm::CallBase>(Callers[0]);
  if (!Parameter || !Call || Parameter->getArgNo() >= Call->arg_size())
    return {};
  return memberBehind(Call->getArgOperand(Parameter->getArgNo()),
                      Callers.drop_front());
}

const llvm::Value *withoutCasts(const llvm::Value *V) {
  while (llvm::isa<llvm::CastInst, llvm::ICmpInst>(V))
    V = llvm::cast<llvm::User>(V)->getOperand(0);
  return V;
}

/// What `By` stores, or null if it takes the member's address.
const llvm::Value *storedBy(const llvm::Use &By) {
  const auto *Store = llvm::dyn_cast<llvm::StoreInst>(By.getUser());
  return Store && By.getOperandNo() == llvm::StoreInst::getPointerOperandIndex()
             ? withoutCasts(Store->getValueOperand())
             : nullptr;
}

/// The uses of a member's address in `F` that may give it a new value.
llvm::SmallVector<const llvm::Use *> changesOf(const llvm::Function &F,
                                               ClassMember Which) {
  llvm::SmallVector<const llvm::Use *> Changes;
  for (const llvm::Instruction &Address : llvm::instructions(F))
    if (memberAt(Address) == Which)
      for (const llvm::Use &By : Address.uses())
        if (!llvm::isa<llvm::LoadInst>(By.getUser()) &&
            !llvm::isa_and_nonnull<llvm::ConstantPointerNull>(storedBy(By)))
          Changes.push_back(&By);
  return Changes;
}

/// LLVM builds its trees only for functions that are not const.
llvm::DominatorTree dominatorsOf(const llvm::Function &F) {
  return llvm::DominatorTree(const_cast<llvm::Function &>(F));
}

/// A method that changes the pointer.
class Setter {
public:
  Setter(const llvm::Function &F, ClassMember Pointer, ClassMember Flag)
      : Pointer(Pointer), Flag(Flag), FlagChanges(changesOf(F, Flag)),
        Tree(dominatorsOf(F)) {}

  /// Whether the flag chooses the new pointer, or moves along with it.
  bool goesByFlag(const llvm::Use &Change) const {
    const llvm::Value *New = storedBy(Change);
    if (llvm::isa_and_nonnull<llvm::Argument>(New))
      return false;
    if (liesBehindTest(
            *llvm::cast<llvm::Instruction>(Change.getUser())->getParent()) ||
        isChosen(New ? *New : *Change.getUser()))
      return true;
    // A copy or a swap, or else a method for just one kind.
    const bool Moves = !New || memberBehind(New, {}) == Pointer;
    return llvm::any_of(FlagChanges, [&](const llvm::Use *Other) {
      const llvm::Value *Kind = storedBy(*Other);
      return llvm::isa_and_nonnull<llvm::Constant>(Kind) ||
             (Moves && (!Kind || memberBehind(Kind, {}) == Flag));
    });
  }

private:
  bool isFlag(const llvm::Value *V) const {
    return memberBehind(V, {}) == Flag ||
           (!llvm::isa<llvm::Constant>(V) &&
            llvm::is_contained(
                llvm::map_range(llvm::make_pointee_range(FlagChanges),
                                storedBy),
                withoutCasts(V)));
  }

  bool testsFlag(const llvm::BasicBlock &Block) const {
    return Block.getTerminator()->getNumSuccessors() > 1 &&
           isFlag(Block.getTerminator()->getOperand(0));
  }

  bool liesBehindTest(const llvm::BasicBlock &Block) const {
    for (const llvm::DomTreeNode *At = Tree.getNode(&Block); At;
         At = At->getIDom())
      if (const llvm::BasicBlock *From = At->getBlock()->getUniquePredecessor();
          From && testsFlag(*From))
        return true;
    return false;
  }

  bool isChosen(const llvm::Value &V) const {
    if (const auto *Phi = llvm::dyn_cast<llvm::PHINode>(&V))
      return llvm::any_of(Phi->blocks(), [&](const llvm::BasicBlock *From) {
        return liesBehindTest(*From);
      });
    return llvm::isa<llvm::CallBase, llvm::SelectInst>(V) &&
           llvm::any_of(
               llvm::cast<llvm::User>(V).operand_values(),
               [&](const llvm::Value *Given) { return isFlag(Given); });
  }

  const ClassMember Pointer, Flag;
  const llvm::SmallVector<const llvm::Use *> FlagChanges;
  const llvm::DominatorTree Tree;
};

bool keepsInStep(const llvm::Function &F, ClassMember Pointer,
                 ClassMember Flag) {
  const llvm::SmallVector<const llvm::Use *> Changes = changesOf(F, Pointer);
  if (Changes.empty())
    return changesOf(F, Flag).empty() || isConstructor(nameOf(F));
  const Setter Method(F, Pointer, Flag);
  return isMethod(F) && llvm::all_of(Changes, [&](const llvm::Use *Change) {
           return Method.goesByFlag(*Change);
         });
}

} // namespace

bool isChosenByFaithfulFlag(const llvm::Instruction &One,
                            const llvm::Instruction &Other,
                            llvm::ArrayRef<const llvm::Instruction *> Callers) {
  const llvm::Instruction *Fork =
      dominatorsOf(*One.getFunction())
          .findNearestCommonDominator(One.getParent(), Other.getParent())
          ->getTerminator();
  if (Fork->getNumSuccessors() < 2)
    return false;
  const ClassMember Flag = memberBehind(Fork->getOperand(0), Callers);
  for (const llvm::Instruction *Release : {&One, &Other})
    if (const ClassMember Pointer =
            memberBehind(Release->getOperand(0), Callers);
        Flag.Class && Pointer.Class == Flag.Class && Pointer != Flag)
      return llvm::all_of(*One.getModule(), [&](const llvm::Function &F) {
        return keepsInStep(F, Pointer, Flag);
      });
  return false;
}

} // namespace umguard
