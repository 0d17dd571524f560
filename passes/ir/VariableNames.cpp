#include "passes/ir/VariableNames.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueSymbolTable.h"

using namespace llvm;

namespace umguard {

namespace {

/// The frontend names a pointer after the variable that it is assigned to, and
/// `mem2reg` does so for the values that meet in one.
bool isLocalName(const llvm::Value &V) {
  return V.getName().contains(".local") ||
         (isa<PHINode>(V) && V.getName().contains('.') &&
          !V.getName().starts_with("cond"));
}

/// LLVM numbers the later values of a function that would share a name.
std::string sourceName(const llvm::Value &V, const Function *Parent) {
  const StringRef Name = V.getName().split('.').first;
  const StringRef Stem = Name.rtrim("0123456789");
  if (isa<GetElementPtrInst>(V))
    for (std::size_t Length = Stem.size(); Length < Name.size(); ++Length)
      if (Parent->getValueSymbolTable()->lookup(Name.take_front(Length)))
        return Name.take_front(Length).str();
  const bool Temporary = Stem == "ref" || Stem == "agg" || Stem == "retval" ||
                         Stem == "this" || Stem == "coerce" ||
                         Stem.starts_with("_") || Stem.contains('-');
  return Temporary ? "" : Name.str();
}

} // namespace

std::string variableName(const llvm::Value *Pointer) {
  constexpr unsigned MaxSteps = 8;
  for (unsigned Step = 0; Pointer && Step < MaxSteps; ++Step) {
    if (const auto *Variable = dyn_cast<GlobalVariable>(Pointer)) {
      const std::string Name = demangle(Variable->getName().split('.').first);
      return Name.substr(Name.rfind(':') + 1);
    }
    if (const auto *Result = dyn_cast<CallBase>(Pointer);
        Result && !isLocalName(*Result)) {
      // An element of a container goes by the container's name.
      const Function *Callee = Result->getCalledFunction();
      if (!Callee || Callee->arg_empty() ||
          Callee->getArg(0)->getName() != "this")
        break;
      Pointer = Result->getArgOperand(0);
      continue;
    }
    if (isa<Argument, AllocaInst>(Pointer) || isLocalName(*Pointer))
      return sourceName(*Pointer, nullptr);
    if (const auto *Member = dyn_cast<GetElementPtrInst>(Pointer))
      if (Member->getSourceElementType()->isStructTy() &&
          Member->getNumIndices() == 2)
        return sourceName(*Member, Member->getFunction());
    if (!isa<GetElementPtrInst, LoadInst, CastInst, ConstantExpr>(Pointer))
      break;
    Pointer = cast<User>(Pointer)->getOperand(0);
  }
  return "";
}

} // namespace umguard
