#include "passes/summary/PendingState.h"

#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/Instructions.h"

namespace umguard {

/// Whether two expressions, such as two reads of `this->stream`, give the same
/// value while no pointer is stored between them.
static bool isSameExpression(const llvm::Value *A, const llvm::Value *B) {
  if (A == B)
    return true;
  const auto *X = llvm::dyn_cast_or_null<llvm::Instruction>(A);
  const auto *Y = llvm::dyn_cast_or_null<llvm::Instruction>(B);
  return X && Y &&
         llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::CastInst>(
             X) &&
         X->isSameOperationAs(Y) &&
         (!llvm::isa<llvm::LoadInst>(X) || X->getType()->isPointerTy()) &&
         std::equal(X->op_begin(), X->op_end(), Y->op_begin(),
                    isSameExpression);
}

PendingState PendingState::atEntry() {
  PendingState Start;
  Start.Reached = true;
  Start.Inherited = Queues::All;
  return Start;
}

void PendingState::queue(QueuedWork New) {
  if (llvm::none_of(Queued, [&](const QueuedWork &Old) {
        return Old.In == New.In && isSameExpression(Old.Stream, New.Stream);
      }))
    Queued.push_back(New);
}

void PendingState::drain(Queues Awaited) {
  Inherited &= ~Awaited | Stranded;
  llvm::erase_if(Queued,
                 [&](const QueuedWork &W) { return overlap(W.In, Awaited); });
}

void PendingState::drainStream(const llvm::Value &Stream) {
  llvm::erase_if(Queued, [&](const QueuedWork &W) {
    return isSameExpression(W.Stream, &Stream);
  });
}

void PendingState::forgetStreams() {
  for (const QueuedWork &W : std::exchange(Queued, {}))
    queue({W.In, nullptr, W.Launch});
}

void PendingState::strand(Queues Left) {
  Stranded |= Inherited & Left;
  for (const QueuedWork &W : std::exchange(Queued, {}))
    queue(overlap(W.In, Left) ? QueuedWork{Queues::Foreign, nullptr, W.Launch}
                              : W);
}

void PendingState::apply(const PendingState &Exit, const llvm::CallBase &Call) {
  if (!Exit.Reached) {
    *this = {};
    return;
  }
  strand(Exit.Stranded);
  drain(~Exit.Inherited);
  for (const QueuedWork &W : Exit.Queued)
    queue({W.In, nullptr,
           isUserCode(*W.Launch->getFunction()) ? W.Launch : &Call});
}

bool PendingState::join(const PendingState &Other) {
  const auto Before = std::tuple(Reached, Inherited, Stranded, Queued.size());
  Reached |= Other.Reached;
  Inherited |= Other.Inherited;
  Stranded |= Other.Stranded;
  for (const QueuedWork &W : Other.Queued)
    queue(W);
  return Before != std::tuple(Reached, Inherited, Stranded, Queued.size());
}

} // namespace umguard
