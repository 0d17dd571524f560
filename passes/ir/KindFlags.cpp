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

/// What one function does with one member. Taking its address counts as both
/// reading and setting it.
struct MemberUse {
  bool Sets = false;
  bool SetsFromParameter = false;
  /// It reads the member, or sets it from a parameter that it also goes by.
  bool Consults = false;

  MemberUse(const llvm::Function &F, ClassMember Which) {
    for (const llvm::Instruction &Address : llvm::instructions(F))
      if (memberAt(Address) == Which)
        for (const llvm::User *By : Address.users())
          add(*By, Address);
  }

private:
  void add(const llvm::User &By, const llvm::Value &Address) {
    const auto *Store = llvm::dyn_cast<llvm::StoreInst>(&By);
    if (!Store || Store->getPointerOperand() != &Address) {
      Consults = true;
      Sets |= !llvm::isa<llvm::LoadInst>(By);
      return;
    }
    const llvm::Value *New = Store->getValueOperand();
    Sets |= !llvm::isa<llvm::ConstantPointerNull>(New);
    while (const auto *Cast = llvm::dyn_cast<llvm::CastInst>(New))
      New = Cast->getOperand(0);
    if (llvm::isa<llvm::Argument>(New)) {
      SetsFromParameter = true;
      Consults |= New->hasNUsesOrMore(2) ||
                  Store->getValueOperand()->hasNUsesOrMore(2) ||
                  New->user_back()->hasNUsesOrMore(2);
    }
  }
};

bool keepsInStep(const llvm::Function &F, ClassMember PointerMember,
                 ClassMember FlagMember) {
  const MemberUse Pointer(F, PointerMember), Flag(F, FlagMember);
  return Pointer.Sets
             ? isMethod(F) && Flag.Consults && !Pointer.SetsFromParameter
             : !Flag.Sets || isConstructor(nameOf(F));
}

} // namespace

bool isChosenByFaithfulFlag(const llvm::Instruction &One,
                            const llvm::Instruction &Other,
                            llvm::ArrayRef<const llvm::Instruction *> Callers) {
  // LLVM builds its trees only for functions that are not const.
  const llvm::DominatorTree Tree(
      const_cast<llvm::Function &>(*One.getFunction()));
  const llvm::Instruction *Fork =
      Tree.findNearestCommonDominator(One.getParent(), Other.getParent())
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
