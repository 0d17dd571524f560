#include "passes/analysis/events/CallStack.h"

#include "passes/analysis/domain/Digest.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instruction.h"

namespace umguard {

static bool isIteration(std::int32_t Step) {
  return Step >= 0 || Step == CallStack::AnyIteration;
}

ContextId CallStack::intern(ContextId Parent, const llvm::Instruction *At,
                            std::int32_t Step) const {
  const auto Id = static_cast<ContextId>(Nodes.size());
  auto [It, Added] = Interned.try_emplace(Digest(Parent, At, Step).key(), Id);
  if (!Added)
    return It->second;
  Nodes.push_back({At, Step, Parent, Id});
  const ContextId Outer = Nodes[Parent].CallPath;
  if (isIteration(Step)) {
    Nodes[Id].CallPath = Outer;
  } else if (Outer != Parent) {
    const ContextId Plain = intern(Outer, At, Step);
    Nodes[Id].CallPath = Plain;
  }
  return Id;
}

ContextId CallStack::here() const {
  std::size_t Named = Entries.size();
  while (Named > 0 && !Entries[Named - 1].Id)
    --Named;
  ContextId Parent = Named ? Entries[Named - 1].Id : 0;
  for (const Entry &E : llvm::drop_begin(Entries, Named))
    Parent = E.Id = intern(Parent, E.At, E.Step);
  return intern(Parent, Current, Call);
}

const CallStack::Node &CallStack::iterationAround(ContextId C) const {
  while (C && !isIteration(Nodes[C].Step))
    C = Nodes[C].Parent;
  return Nodes[C];
}

bool CallStack::standsForMany(ContextId C) const {
  return iterationAround(C).Step == AnyIteration;
}

bool CallStack::isInLoopAround(ContextId C) const {
  const Node Iteration = iterationAround(C);
  for (ContextId Now = here(); Now; Now = Nodes[Now].Parent)
    if (isIteration(Nodes[Now].Step) && Nodes[Now].At == Iteration.At &&
        Nodes[Now].Parent == Iteration.Parent)
      return true;
  return false;
}

std::uint64_t CallStack::placeInThread(bool WithIterations) const {
  Digest Key(Current, WithIterations);
  for (const Entry &E : llvm::reverse(Entries)) {
    if (E.Step == ThreadStart)
      break;
    if (WithIterations || !isIteration(E.Step))
      Key.add(Digest(E.At, E.Step));
  }
  return Key.key();
}

const llvm::Instruction *CallStack::userInstruction() const {
  if (Current && isUserCode(*Current->getFunction()))
    return Current;
  for (const Entry &E : llvm::reverse(Entries))
    if (E.At && !isIteration(E.Step) && isUserCode(*E.At->getFunction()))
      return E.At;
  return nullptr;
}

llvm::SmallVector<const llvm::Instruction *> CallStack::calls() const {
  llvm::SmallVector<const llvm::Instruction *> Found{Current};
  for (const Entry &E : llvm::reverse(Entries)) {
    if (E.Step == ThreadStart)
      break;
    if (E.At && E.Step == Call)
      Found.push_back(E.At);
  }
  return Found;
}

bool CallStack::isInsideTry() const {
  auto Tries = [](const llvm::Instruction *At) {
    return At && isUserCode(*At->getFunction()) && hasCatchHandler(*At);
  };
  return Tries(Current) ||
         llvm::any_of(Entries, [&](const Entry &E) { return Tries(E.At); });
}

llvm::SmallVector<UserFrame, 4> CallStack::frames(ContextId C) const {
  llvm::SmallVector<UserFrame, 4> Frames = bareFrames(C);
  for (UserFrame &Frame : Frames)
    Frame.Loc = locationOf(*Frame.At);
  return Frames;
}

llvm::SmallVector<UserFrame, 4> CallStack::bareFrames(ContextId C) const {
  llvm::SmallVector<UserFrame, 4> Frames;
  for (UserFrame Next = innermostFrame(C); Next.At;
       Next = innermostFrame(Next.Callers))
    Frames.push_back(Next);
  return Frames;
}

UserFrame CallStack::innermostFrame(ContextId C) const {
  UserFrame Found;
  for (C = callPath(C); C && !Found.At; C = Nodes[C].Parent) {
    const Node &N = Nodes[C];
    Found.StartsThread |= N.Step == ThreadStart || N.Step == HostFunctionStart;
    Found.StartsHostFunction |= N.Step == HostFunctionStart;
    if (!N.At)
      continue;
    if (const llvm::Function &F = *N.At->getFunction(); isUserCode(F))
      Found.At = N.At;
    else
      Found.CallsLibrary = isSystem(F) || (Found.CallsLibrary && !isKernel(F));
  }
  Found.Callers = C;
  return Found;
}

Location CallStack::location(ContextId C) const {
  const llvm::Instruction *At = innermostFrame(C).At;
  return At ? locationOf(*At) : Location();
}

} // namespace umguard
