#include "passes/summary/Functions.h"

#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/libraries/Symbols.h"
#include "passes/summary/BottomUp.h"
#include "passes/summary/FatalFunctions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

bool isSignal(const Instruction &I) {
  if ((!I.isAtomic() && !I.isVolatile()) || isa<FenceInst, CallBase>(I))
    return false;
  // Reference counts and the guards of static locals are no signals.
  const Function &F = *I.getFunction();
  if (isStaticGuard(*I.getOperand(0)))
    return false;
  return !isSystem(F) || isAtomicMember(F);
}

static Traits ownTraits(const Instruction &I) {
  if (isa<LoadInst>(I))
    return isSignal(I) ? Traits::Waits : Traits::None;
  const auto *Store = dyn_cast<StoreInst>(&I);
  if (!Store && !isa<MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return Traits::None;
  // No caller sees what a function does to its own variables.
  if (isa<AllocaInst>(I.getOperand(Store ? 1 : 0)->stripInBoundsOffsets()))
    return Traits::None;
  const bool MovesPointers =
      Store ? Store->getValueOperand()->getType()->isPointerTy()
            : isa<MemTransferInst>(I);
  return MovesPointers ? Traits::Writes | Traits::StoresPointers
                       : Traits::Writes;
}

Functions::Functions(const Module &Code, const libraries::Catalog &Effects)
    : Infos(describeFunctions(Code, Effects)), Pointers(Code, Infos) {
  for (const Function &F : Code)
    if (F.hasAddressTaken() && !isKernel(F))
      AddressTaken[F.getFunctionType()].push_back(&F);
  for (const Function &F : Code) {
    FunctionInfo &Info = Infos[&F];
    scan(F, Info);
    if (!F.use_empty() || !F.isDeclaration() || Info.Model)
      Anywhere |= Info.Own;
  }
  markFatalFunctions(Code, Pointers, Infos);
  solveBottomUp(Code, Infos,
                [&](const Function &F) { return inheritFromCallees(F); });
  Variables = VariableUses(Code, Infos);
  for (const auto &[F, Info] : Infos)
    UsersOfGpu += isUserCode(*F) && has(Info.All, Traits::Gpu);
}

SmallVector<const Function *, 2>
Functions::calleesOf(const CallBase &Call) const {
  SmallVector<const Function *, 2> Callees;
  if (const Function *Direct = directCallee(Call))
    Callees.push_back(Direct);
  append_range(Callees, Pointers.targetsOf(Call));
  if (const Function *Named = declaredCallee(Call);
      Named && (*this)[*Named].Model)
    Callees.push_back(Named);
  // Where the pointer cannot be followed, only the type tells.
  const Function &Caller = *Call.getFunction();
  if ((isMemberPointerCall(Call) && (!isSystem(Caller) || isInvoker(Caller))) ||
      (Pointers.mayCallUnseen(Call) && isUserCode(Caller)))
    if (const auto Alike = AddressTaken.find(Call.getFunctionType());
        Alike != AddressTaken.end())
      copy_if(Alike->second, std::back_inserter(Callees),
              [&](const Function *F) {
                return Pointers.filter().allows(Call, *F);
              });
  return Callees;
}

Traits Functions::launchTraits(const Instruction &I) const {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? directCallee(*Call) : nullptr;
  if (!Callee)
    return Traits::None;
  const libraries::Description *Model = (*this)[*Callee].Model;
  // A library's routine or a launch by address is not looked into.
  const bool Risky = isKernel(*Callee)
                         ? Pointers.mayPassPageable(*Call)
                         : Model && Model->Launches && !Model->transfers();
  return Risky ? Traits::MayLaunchPageable : Traits::None;
}

void Functions::scan(const Function &F, FunctionInfo &Info) {
  if (Info.Model) {
    Info.Own = umguard::traitsOf(*Info.Model);
    for (const char *Replaceable : {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv"})
      if (const Function *Own = F.getParent()->getFunction(Replaceable);
          Own && F.getName().starts_with(StringRef(Replaceable, 3)))
        Info.Callees.push_back(Own);
  } else if (isKernel(F)) {
    Info.Own = Traits::Gpu | Traits::Launches | Traits::Writes;
  } else if (F.isDeclaration()) {
    Info.Own =
        F.isIntrinsic() || F.onlyReadsMemory() ? Traits::None : Traits::Writes;
    if (!isSystem(F) && !F.isIntrinsic() && !libraries::isRuntimeSupport(F))
      Info.Own |= Traits::Unknown;
  }
  if (!hasOwnBody(F, Info) && !F.isIntrinsic() && !F.onlyReadsMemory() &&
      !F.doesNotReturn() && (!Info.Model || readsInput(*Info.Model)))
    Info.Own |= Traits::ReadsInput;
  Info.All = Info.Own;
  if (Info.Model)
    return;

  SmallSetVector<const Function *, 8> Callees;
  for (const Instruction &I : instructions(F)) {
    if (!isKernel(F))
      Info.Own |= ownTraits(I) | launchTraits(I);
    if (const auto *Call = dyn_cast<CallBase>(&I)) {
      Callees.insert_range(calleesOf(*Call));
      if (Pointers.mayCallUnseen(*Call))
        Info.Own |= Traits::ReadsInput;
    }
  }
  Info.All = Info.Own;
  Info.Callees.assign(Callees.begin(), Callees.end());
}

/// What happens on the way out of the program changes nothing that a caller
/// sees, and threads that are joined there order nothing.
static Traits hiddenFromCallers(const FunctionInfo &Callee) {
  if (!Callee.IsFatal)
    return Traits::None;
  return Traits::ReadsInput | Traits::Writes |
         (has(Callee.All, Traits::Spawns) ? Traits::None : Traits::Concurrent);
}

/// Returns whether `F` gained a trait.
bool Functions::inheritFromCallees(const Function &F) {
  FunctionInfo &Info = Infos[&F];
  const Traits Before = Info.All;
  std::uint64_t Size = Info.Model ? 1 : F.getInstructionCount();
  for (const Function *Callee : Info.Callees) {
    const FunctionInfo &Part = (*this)[*Callee];
    Info.All |= Part.All & ~hiddenFromCallers(Part);
    if (!Info.Model)
      Size = SaturatingAdd(Size, Part.Size);
  }
  Info.Size = Size;
  // The calls of hints.h leave the program's last error as they find it.
  if (Info.isOurs())
    Info.All &= ~Traits::ReadsLastError;
  return Info.All != Before;
}

Traits Functions::traitsOf(const Instruction &I) const {
  Traits All = ownTraits(I);
  if (const auto *Call = dyn_cast<CallBase>(&I))
    for (const Function *Callee : calleesOf(*Call))
      All |= (*this)[*Callee].All;
  return All;
}

Traits Functions::traitsOf(const Loop &L) const {
  Traits All = Traits::None;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      All |= traitsOf(I);
  return All;
}

} // namespace umguard
