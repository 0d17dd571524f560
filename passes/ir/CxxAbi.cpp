#include "passes/ir/CxxAbi.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

namespace umguard {

bool isStaticGuard(const llvm::Value &V) {
  return V.getName().starts_with("_ZGV");
}

bool isTypeData(const llvm::Value &V) { return V.getName().starts_with("_ZT"); }

bool isVirtualCall(const llvm::CallBase &Call) {
  const auto *Entry = llvm::dyn_cast<llvm::LoadInst>(Call.getCalledOperand());
  return Entry && Entry->getPointerOperand()->getName().starts_with("vfn");
}

bool isAtomicMember(const llvm::Function &F) {
  return F.getName().contains("__atomic_base") ||
         F.getName().contains("6atomicI");
}

bool isInvoker(const llvm::Function &F) {
  return F.getName().contains("8functionI") || F.getName().contains("__invoke");
}

bool isFunctionInvoker(const llvm::Function &F) {
  return F.getName().starts_with("_ZNSt17_Function_handlerI") &&
         F.getName().contains("9_M_invokeE");
}

bool isLibraryThrower(const llvm::Function &F) {
  return F.getName().contains("__throw_");
}

bool concernsStrings(const llvm::Function &F) {
  return F.getName().contains("basic_string");
}

} // namespace umguard
