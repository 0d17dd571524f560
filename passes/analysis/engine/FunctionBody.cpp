#include "passes/analysis/engine/FunctionBody.h"

#include "passes/ir/Locations.h"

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

const FunctionBody &FunctionBodies::of(const Function &F) {
  std::unique_ptr<FunctionBody> &Body = Known[&F];
  if (!Body)
    Body = std::make_unique<FunctionBody>(F);
  return *Body;
}

std::vector<Location> FunctionBodies::loopsAround(const Instruction &I) {
  std::vector<Location> Starts;
  for (const Loop *L = of(*I.getFunction()).Loops.getLoopFor(I.getParent()); L;
       L = L->getParentLoop())
    Starts.push_back(locationOf(L->getStartLoc().get()));
  return Starts;
}

} // namespace umguard
