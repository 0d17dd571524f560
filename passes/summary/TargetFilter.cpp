#include "passes/summary/TargetFilter.h"

#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/TypeInfo.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

/// Whether the program keeps no pointer to `F`, as with a signal handler.
static bool onlyGoesToSystem(const Function &F) {
  return all_of(F.users(), [&](const User *U) {
    const auto *Call = dyn_cast<CallBase>(U);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && ((Callee == &F && !Call->hasArgument(&F)) ||
                      (Callee->isDeclaration() && isSystem(*Callee)));
  });
}

TargetFilter::TargetFilter(const Module &Code) {
  for (const GlobalVariable &Group : Code.globals())
    if (isVirtualTable(Group) && Group.hasInitializer())
      for (const llvm::Value *Table : Group.getInitializer()->operands())
        addTable(cast<Constant>(*Table));
}

/// The slots count from behind the type.
void TargetFilter::addTable(const Constant &Table) {
  Entry Next{nullptr, 0};
  for (const llvm::Value *Item : Table.operands()) {
    if (isTypeData(*Item) && isa<GlobalVariable>(Item)) {
      Next = {cast<Constant>(Item), 0};
      continue;
    }
    if (const auto *F = dyn_cast<Function>(Item->stripPointerCastsAndAliases()))
      Entries[F].push_back(Next);
    ++Next.Slot;
  }
}

bool TargetFilter::fits(const CallBase &Virtual, const Entry &At) {
  if (!At.Type)
    return true;
  if (virtualSlotOf(Virtual).value_or(At.Slot) != At.Slot)
    return false;
  const Function *Named = declaredCallee(Virtual);
  if (!Named)
    return true;
  // The name of a conversion may have scopes of its own.
  const StringRef Name = Named->getName();
  const std::size_t End = std::min(Name.find("::operator "), Name.rfind("::"));
  return mayDeriveFrom(*At.Type, Name.take_front(End));
}

bool TargetFilter::allows(const CallBase &Call, const Function &Target) const {
  if (Target.getFunctionType() != Call.getFunctionType())
    return false;
  if (isMemberPointerCall(Call))
    return true;
  if (!isVirtualCall(Call))
    return !isMethod(Target) && !onlyGoesToSystem(Target) &&
           (!isFunctionHandler(Target) || isSystem(*Call.getFunction()));
  const auto Found = Entries.find(&Target);
  return Found != Entries.end() &&
         any_of(Found->second, [&](const Entry &At) { return fits(Call, At); });
}

} // namespace umguard
