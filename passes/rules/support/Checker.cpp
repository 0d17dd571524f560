#include "passes/rules/support/Checker.h"

#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/ir/VariableNames.h"

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

namespace umguard {

Finding *Checker::reportHere(Claim New) {
  New.At = Stack.here();
  New.Trust &= Stack.enclosing().Path;
  return report(std::move(New));
}

std::string Checker::describe(ObjectId Object,
                              const llvm::Value *Operand) const {
  const ObjectInfo &Info = Mem.info(Object);
  const auto *At = llvm::dyn_cast_or_null<llvm::Instruction>(Operand);
  const auto *Parameter = llvm::dyn_cast_or_null<llvm::Argument>(Operand);
  std::string Name;
  if ((At && isUserCode(*At->getFunction())) ||
      (Parameter && isUserCode(*Parameter->getParent())))
    Name = variableName(Operand);
  if (Name.empty())
    Name = Info.Kind == ObjectKind::Stack ? variableName(Info.Declaration)
                                          : Info.Name;
  if (!Name.empty())
    return quoted(Name);
  if (Info.Kind == ObjectKind::Device)
    return "device memory";
  return Info.Kind == ObjectKind::Managed ? "managed memory" : "host memory";
}

std::string Checker::describe(const ObjectAccess &Access) const {
  return (Access.Writes ? "host writes " : "host reads ") +
         describe(Access.Object, Access.Operand);
}

Note Checker::allocationNote(ObjectId Object) const {
  const ObjectInfo &Info = Mem.info(Object);
  const std::string Name = describe(Object);
  if (const auto *Variable =
          llvm::dyn_cast_or_null<llvm::GlobalVariable>(Info.Declaration);
      Variable && !Info.Origin)
    return {locationOf(*Variable), Name + " is declared __managed__ here"};
  if (Info.Kind != ObjectKind::Stack)
    return note(Info.Origin, Name + " is allocated here");
  const auto *Local = llvm::dyn_cast<llvm::Instruction>(Info.Declaration);
  const llvm::Function &Owner =
      Local ? *Local->getFunction()
            : *llvm::cast<llvm::Argument>(Info.Declaration)->getParent();
  return {isUserCode(Owner) ? locationOf(Owner) : Location(),
          Name + " is on the stack of " + quoted(nameOf(Owner).Qualified)};
}

} // namespace umguard
