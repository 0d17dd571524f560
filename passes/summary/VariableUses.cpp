#include "passes/summary/VariableUses.h"

#include "passes/summary/BottomUp.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace umguard {

static bool isOnlyLoadedAndStored(const llvm::Value &Address) {
  return all_of(Address.uses(), [](const Use &U) {
    return isa<GEPOperator>(U.getUser())
               ? isOnlyLoadedAndStored(*U.getUser())
               : isa<LoadInst>(U.getUser()) ||
                     (isa<StoreInst>(U.getUser()) &&
                      U.getOperandNo() == StoreInst::getPointerOperandIndex());
  });
}

VariableUses::VariableUses(const Module &Code, const FunctionTable &Table) {
  for (const Function &F : Code) {
    ByFunction[&F] = {};
    if (!Table.at(&F).Model)
      scan(F);
  }
  solveBottomUp(Code, Table, [&](const Function &F) {
    const FunctionInfo &Info = Table.at(&F);
    if (Info.Model)
      return false;
    bool Grown = false;
    Uses &Whole = ByFunction[&F];
    for (const Function *Callee : Info.Callees) {
      const Uses &Part = ByFunction.at(Callee);
      Grown |= Whole.Named |= Part.Named;
      if (Table.at(Callee).IsFatal)
        continue;
      Grown |= Whole.Reached |= Part.Reached;
      Grown |= Whole.Stored |= Part.Stored;
    }
    return Grown;
  });
}

void VariableUses::scan(const Function &F) {
  Uses &Own = ByFunction[&F];
  for (const Instruction &I : instructions(F))
    for (const llvm::Value *Operand : I.operands()) {
      const auto *Variable =
          isa<Constant>(Operand) && Operand->getType()->isPointerTy()
              ? dyn_cast<GlobalVariable>(Operand->stripInBoundsOffsets())
              : nullptr;
      if (!Variable || Variable->isConstant())
        continue;
      const auto [Known, IsNew] = Variables.try_emplace(Variable);
      if (IsNew)
        Known->second = isOnlyLoadedAndStored(*Variable);
      const unsigned Number = Known - Variables.begin();
      Own.Named.set(Number);
      if (!isa<LoadInst>(I))
        Own.Stored.set(Number);
    }
  Own.Reached = Own.Named;
}

VariableUses::List VariableUses::list(const Set &Numbers) const {
  List Listed;
  for (const unsigned Number : Numbers)
    Listed.push_back(Variables.begin()[Number].first);
  return Listed;
}

VariableUses::List VariableUses::namedBy(const Function &F) const {
  return list(ByFunction.at(&F).Named);
}

VariableUses::List VariableUses::reachedBy(const Function &F) const {
  return list(ByFunction.at(&F).Reached);
}

bool VariableUses::isOnlyRead(const GlobalVariable &Variable,
                              const Function &F) const {
  const auto *Known = Variables.find(&Variable);
  return Known != Variables.end() && Known->second &&
         !ByFunction.at(&F).Stored.test(Known - Variables.begin());
}

} // namespace umguard
