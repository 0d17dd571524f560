#include "passes/ir/CxxAbi.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard {

bool isStaticGuard(const llvm::Value &V) {
  return V.getName().starts_with("_ZGV");
}

bool isTypeData(const llvm::Value &V) { return V.getName().starts_with("_ZT"); }

bool isVirtualTable(const llvm::Value &V) {
  return V.getName().starts_with("_ZTV") || V.getName().starts_with("_ZTC");
}

bool isTableLookup(const llvm::Value &V) {
  return V.getType()->isPointerTy() &&
         V.getName().ltrim('.').starts_with("vtable");
}

bool isVirtualEntry(const llvm::Value &V) {
  // In the user's functions, a dot marks the names that Clang made up.
  return V.getName().ltrim('.').starts_with("vfn");
}

bool isVirtualCall(const llvm::CallBase &Call) {
  const auto *Entry = llvm::dyn_cast<llvm::LoadInst>(Call.getCalledOperand());
  return Entry && isVirtualEntry(*Entry->getPointerOperand());
}

std::optional<std::uint64_t> virtualSlotOf(const llvm::CallBase &Call) {
  const auto *Entry = llvm::cast<llvm::User>(
      llvm::getLoadStorePointerOperand(Call.getCalledOperand()));
  if (const auto *Index =
          llvm::dyn_cast<llvm::ConstantInt>(Entry->getOperand(1)))
    return Index->getZExtValue();
  return std::nullopt;
}

bool isMethod(const llvm::Function &F) {
  return llvm::any_of(F.args(), [](const llvm::Argument &Parameter) {
    return Parameter.getName() == "this";
  });
}

bool isMemberPointerCall(const llvm::CallBase &Call) {
  const auto *Target = llvm::dyn_cast<llvm::PHINode>(Call.getCalledOperand());
  return Target && Target->getParent()->getName().starts_with("memptr.");
}

const llvm::GlobalVariable *holderOfOnceFunction(const llvm::Value *Callback) {
  const auto *F = llvm::dyn_cast_or_null<llvm::Function>(Callback);
  return F && F->getName() == "__once_proxy"
             ? F->getParent()->getNamedGlobal("_ZSt11__once_call")
             : nullptr;
}

bool isAtomicMember(const llvm::Function &F) {
  return F.getName().contains("__atomic_base") ||
         F.getName().contains("6atomicI");
}

bool isInvoker(const llvm::Function &F) {
  return F.getName().contains("8functionI") || F.getName().contains("__invoke");
}

bool isFunctionHandler(const llvm::Function &F) {
  return F.getName().starts_with("_ZNSt17_Function_handlerI");
}

bool isFunctionInvoker(const llvm::Function &F) {
  return isFunctionHandler(F) && F.getName().contains("9_M_invokeE");
}

bool isPureVirtualStub(const llvm::Function &F) {
  return F.getName() == "__cxa_pure_virtual";
}

bool isLibraryThrower(const llvm::Function &F) {
  return F.getName().contains("__throw_");
}

llvm::StringRef inputErrorThrownBy(const llvm::Function &F) {
  if (F.getName().contains("__throw_invalid_argument"))
    return "_ZTISt16invalid_argument";
  return F.getName().contains("__throw_out_of_range") ? "_ZTISt12out_of_range"
                                                      : "";
}

bool hasCatchHandler(const llvm::Instruction &I) {
  const auto *Invoke = llvm::dyn_cast<llvm::InvokeInst>(&I);
  // A `noexcept` function catches everything too, but only to terminate.
  return Invoke && Invoke->getLandingPadInst()->getNumClauses() > 0 &&
         !Invoke->getUnwindDest()->getName().starts_with("terminate");
}

bool concernsStrings(const llvm::Function &F) {
  return F.getName().contains("basic_string");
}

} // namespace umguard
