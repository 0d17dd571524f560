#include "passes/ir/VariableNames.h"

#include "passes/ir/FunctionKinds.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace umguard {

namespace {

/// Unreachable code may hold a cycle of instructions.
constexpr unsigned LongestPointerChain = 16;

/// The frontend names a pointer after the variable that it is assigned to, and
/// `mem2reg` does so for the values that meet in one.
bool isLocalName(const llvm::Value &V) {
  return V.getName().contains(".local") || (isa<PHINode>(V) && V.hasName());
}

/// passes/frontend/parse/SourceNames.h says how values of the user's are named.
std::string sourceName(const llvm::Value &V) {
  const auto *Parameter = dyn_cast<Argument>(&V);
  if (isSystem(Parameter ? *Parameter->getParent()
                         : *cast<Instruction>(V).getFunction()))
    return "";
  const StringRef Name = V.getName().split('.').first;
  const bool IsHidden =
      Parameter && (Name == "this" || Parameter->hasStructRetAttr());
  return IsHidden ? "" : Name.str();
}

/// The pointer that `Pointer` is computed or loaded from, or null. What a
/// method returns, such as an element of a container, comes from its object. A
/// call that returns a struct stands for the place where it builds that.
const llvm::Value *pointerBehind(const llvm::Value &Pointer) {
  if (const auto *Result = dyn_cast<CallBase>(&Pointer)) {
    const Function *Callee = Result->getCalledFunction();
    const bool IsMethod = Callee && !Callee->arg_empty() &&
                          Callee->getArg(0)->getName() == "this";
    return IsMethod || Result->hasStructRetAttr() ? Result->getArgOperand(0)
                                                  : nullptr;
  }
  return isa<GetElementPtrInst, LoadInst, CastInst, ConstantExpr>(Pointer)
             ? cast<User>(Pointer).getOperand(0)
             : nullptr;
}

} // namespace

std::string variableName(const llvm::Value *Pointer) {
  for (unsigned Step = 0; Pointer && Step < LongestPointerChain; ++Step) {
    if (const auto *Variable = dyn_cast<GlobalVariable>(Pointer)) {
      const std::string Name = demangle(Variable->getName().split('.').first);
      return Name.substr(Name.rfind(':') + 1);
    }
    const auto *Member = dyn_cast<GetElementPtrInst>(Pointer);
    const bool IsMember = Member &&
                          Member->getSourceElementType()->isStructTy() &&
                          Member->getNumIndices() == 2;
    if (IsMember || isa<Argument, AllocaInst>(Pointer) || isLocalName(*Pointer))
      return sourceName(*Pointer);
    Pointer = pointerBehind(*Pointer);
  }
  return "";
}

PointerSource sourceOfPointer(const llvm::Value *Pointer) {
  PointerSource Source;
  for (unsigned Step = 0; Pointer && Step < LongestPointerChain; ++Step) {
    if ((Source.Parameter = dyn_cast<Argument>(Pointer)))
      break;
    Source.Loaded |= isa<LoadInst, CallBase>(Pointer);
    Pointer = pointerBehind(*Pointer);
  }
  return Source;
}

} // namespace umguard
