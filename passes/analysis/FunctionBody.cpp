#include "passes/analysis/FunctionBody.h"

#include "passes/analysis/Functions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace umguard {

// LLVM's analyses take a mutable function, though they do not change it.
FunctionBody::FunctionBody(const Function &F)
    : Dominators(const_cast<Function &>(F)), Loops(Dominators) {
  Dominators.updateDFSNumbers();
  for (const Argument &Parameter : F.args()) {
    Registers.try_emplace(&Parameter, Definitions.size());
    Definitions.push_back(nullptr);
  }
  for (const BasicBlock *Block :
       ReversePostOrderTraversal<const Function *>(&F)) {
    Order.try_emplace(Block, Order.size());
    for (const Instruction &I : *Block)
      if (!I.use_empty()) {
        Registers.try_emplace(&I, Definitions.size());
        Definitions.push_back(&I);
      }
  }
}

FunctionBody &FunctionBody::of(const Function &F, FunctionInfo &Info) {
  if (!Info.Body)
    Info.Body = std::make_shared<FunctionBody>(F);
  return *Info.Body;
}

bool FunctionBody::isLive(unsigned Register, const BasicBlock *Block,
                          bool Inside) const {
  const Instruction *Definition = Definitions[Register];
  if (!Definition)
    return true;
  const BasicBlock *Home = Definition->getParent();
  if (Home == Block)
    return Inside || isa<PHINode>(Definition);
  return Dominators.dominates(Home, Block) &&
         Definition->isUsedOutsideOfBlock(Home);
}

} // namespace umguard
