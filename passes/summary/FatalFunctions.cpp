#include "passes/summary/FatalFunctions.h"

#include "passes/summary/BottomUp.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

/// A cleanup does not count, as it only passes on what something else threw.
static bool mayLeave(const Function &F, const FunctionTable &Table) {
  SmallSetVector<const BasicBlock *, 16> Reached;
  Reached.insert(&F.getEntryBlock());
  auto Run = [&](const BasicBlock &Block) {
    for (const Instruction &I : Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (const Function *Callee = Call ? directCallee(*Call) : nullptr;
          Callee && Table.at(Callee).IsFatal)
        return false;
      if (isa<ReturnInst>(I) || (Call && Call->doesNotReturn()))
        return true;
    }
    Reached.insert(succ_begin(&Block), succ_end(&Block));
    return false;
  };
  for (std::size_t Next = 0; Next < Reached.size(); ++Next)
    if (Run(*Reached[Next]))
      return true;
  return false;
}

void markFatalFunctions(const Module &Code, FunctionTable &Table) {
  for (auto &[F, Info] : Table)
    Info.IsFatal =
        hasOwnBody(*F, Info) || (F->doesNotReturn() && F->doesNotThrow());
  solveBottomUp(Code, Table, [&](const Function &F) {
    FunctionInfo &Info = Table[&F];
    if (!Info.IsFatal || !hasOwnBody(F, Info) || !mayLeave(F, Table))
      return false;
    Info.IsFatal = false;
    return true;
  });
}

} // namespace umguard
