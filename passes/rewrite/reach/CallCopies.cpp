#include "passes/rewrite/reach/CallCopies.h"

#include "passes/limits/Limits.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace umguard::rewrite {
namespace {

llvm::DenseSet<const llvm::Function *> recursiveFunctions(llvm::Module &Code) {
  llvm::DenseSet<const llvm::Function *> Recursive;
  llvm::CallGraph Calls(Code);
  for (auto Group = llvm::scc_begin(&Calls); !Group.isAtEnd(); ++Group)
    if (Group.hasCycle())
      for (const llvm::CallGraphNode *Member : *Group)
        Recursive.insert(Member->getFunction());
  return Recursive;
}

/// Unlike `CloneFunction`, this copies no metadata.
llvm::Function &copyOf(llvm::Function &F) {
  llvm::Function &Copy =
      *llvm::Function::Create(F.getFunctionType(), F.getLinkage(),
                              F.getName() + ".copy", F.getParent());
  Copy.copyAttributesFrom(&F);
  Copy.setSubprogram(F.getSubprogram());
  llvm::ValueToValueMapTy Copies;
  for (auto [Old, New] : llvm::zip(F.args(), Copy.args()))
    Copies[&Old] = &New;
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  for (const llvm::BasicBlock &Block : F)
    Copies[&Block] =
        Blocks.emplace_back(llvm::CloneBasicBlock(&Block, Copies, "", &Copy));
  llvm::remapInstructionsInBlocks(Blocks, Copies);
  return Copy;
}

} // namespace

void copyCallees(llvm::Module &Code, FunctionTable &Table) {
  const auto Recursive = recursiveFunctions(Code);
  std::uint64_t Copied = 0;
  // Copies join the end of the list, so their own calls get a turn.
  for (llvm::Function &Caller : Code) {
    if (!hasOwnBody(Caller, Table[&Caller]))
      continue;
    for (llvm::Instruction &I : llvm::instructions(Caller))
      for (llvm::Use &Operand : I.operands()) {
        auto *Callee = llvm::dyn_cast<llvm::Function>(Operand);
        if (!Callee || !llvm::isa<llvm::CallBase>(I) || Callee->hasOneUse() ||
            Recursive.contains(Callee) || !hasOwnBody(*Callee, Table[Callee]))
          continue;
        Copied += Callee->getInstructionCount();
        if (Copied > most(Limit::CopiedForCallers))
          return;
        llvm::Function &Copy = copyOf(*Callee);
        Table.try_emplace(&Copy, FunctionInfo(Table[Callee]));
        Operand.set(&Copy);
      }
  }
}

const llvm::CallBase *soleCaller(const llvm::Function &F) {
  const auto *Call =
      F.hasOneUse() ? llvm::dyn_cast<llvm::CallBase>(F.user_back()) : nullptr;
  return Call && Call->getCalledOperand() == &F ? Call : nullptr;
}

} // namespace umguard::rewrite
