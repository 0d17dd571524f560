#include "passes/footprint/Recursion.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace umguard::footprint {

bool replaceRecursion(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() == &F)
      Calls.push_back(Call);
  if (Calls.empty())
    return false;

  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock *Start =
      Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca());
  IRBuilder<> Builder(Start, Start->begin());
  SmallVector<PHINode *> Parameters;
  for (Argument &Parameter : F.args()) {
    PHINode *Phi = Parameters.emplace_back(
        Builder.CreatePHI(Parameter.getType(), Calls.size() + 1));
    Parameter.replaceAllUsesWith(Phi);
    Phi->addIncoming(&Parameter, &Entry);
  }

  // These are read as volatile, so no pass takes them to have one value.
  Builder.SetInsertPoint(&Entry, Entry.begin());
  Value *Choice = Builder.CreateAlloca(Builder.getInt8Ty());
  Type *Returned = F.getReturnType();
  Value *Result =
      Returned->isVoidTy() ? nullptr : Builder.CreateAlloca(Returned);
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && Result)
      IRBuilder<>(Return).CreateStore(Return->getReturnValue(), Result,
                                      /*isVolatile=*/true);

  for (CallInst *Call : Calls) {
    BasicBlock *Before = Call->getParent();
    BasicBlock *After = Before->splitBasicBlock(Call);
    Before->getTerminator()->eraseFromParent();
    Builder.SetInsertPoint(Before);
    Builder.CreateCondBr(Builder.CreateIsNull(Builder.CreateLoad(
                             Builder.getInt8Ty(), Choice, /*isVolatile=*/true)),
                         Start, After);
    for (auto [Phi, Given] : zip(Parameters, Call->args()))
      Phi->addIncoming(Given, Before);
    // The call may have written to the caller's variables.
    Builder.SetInsertPoint(Call);
    Builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
    if (Result)
      Call->replaceAllUsesWith(
          Builder.CreateLoad(Returned, Result, /*isVolatile=*/true));
    Call->eraseFromParent();
  }
  return true;
}

} // namespace umguard::footprint
