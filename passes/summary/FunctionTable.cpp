#include "passes/summary/FunctionTable.h"

#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace umguard {

libraries::BoundCall FunctionInfo::bind(const llvm::CallBase &Call) const {
  return {*Model, *Declared, Call.arg_size()};
}

FunctionTable describeFunctions(const llvm::Module &Code,
                                const libraries::Catalog &Descriptions) {
  FunctionTable Table;
  for (const llvm::Function &F : Code) {
    FunctionInfo &Info = Table[&F];
    if (F.isIntrinsic())
      continue;
    Info.Name = nameOf(F);
    Info.Model = Descriptions.find(F, Info.Name.Qualified);
    if (Info.Model)
      Info.Declared.emplace(F);
  }
  return Table;
}

const llvm::Function *directCallee(const llvm::CallBase &Call) {
  return llvm::dyn_cast<llvm::Function>(
      Call.getCalledOperand()->stripPointerCastsAndAliases());
}

bool hasOwnBody(const llvm::Function &F, const FunctionInfo &Info) {
  return !F.isDeclaration() && !Info.Model && !isKernel(F);
}

} // namespace umguard
