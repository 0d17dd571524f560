// The part of `Frame` that deals with tests whose outcome is only a guess.

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/Frame.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/Instructions.h"

namespace umguard {

/// Neither the bound of a loop nor an assertion is in doubt.
static bool isBoundOrAssertion(const llvm::Loop *Around,
                               const llvm::Instruction &Test) {
  return (Around && Around->isLoopExiting(Test.getParent())) ||
         (Test.getNumSuccessors() == 2 &&
          llvm::any_of(
              llvm::successors(&Test), [](const llvm::BasicBlock *Next) {
                return llvm::isa<llvm::UnreachableInst>(Next->getTerminator());
              }));
}

/// The successors, without one where they all meet. The body of `if (a || b)`
/// has several entries, but is no such place.
static auto armsOf(const FunctionBody &Body, const llvm::Instruction &Test) {
  return llvm::make_filter_range(
      llvm::successors(&Test), [&](const llvm::BasicBlock *Next) {
        return Next->getUniquePredecessor() ||
               llvm::any_of(
                   llvm::successors(&Test), [&](const llvm::BasicBlock *Other) {
                     return Body.Order.lookup(Other) > Body.Order.lookup(Next);
                   });
      });
}

bool Frame::governsWait(const llvm::Instruction &Test) const {
  Traits Governed = Traits::None;
  for (const llvm::BasicBlock *Arm : armsOf(Body, Test))
    for (const llvm::DomTreeNode *Node :
         llvm::depth_first(Body.Dominators.getNode(Arm)))
      for (const llvm::Instruction &I : *Node->getBlock())
        Governed |= E.functions().traitsOf(I);
  return has(Governed, Traits::Synchronizes);
}

/// Whether the analysis has lost track of which way a test goes, though the
/// program determines that.
bool Frame::isGuess(const Value &Condition) const {
  return E.values().isForgotten(Condition) ||
         (Condition.Is == Value::Choice &&
          !E.values().info(Condition.Symbol).Trust.certain());
}

/// A test of a forgotten number may really have only one outcome. So the blocks
/// that it chooses between are doubtful. If one of them waits for the GPU, as
/// in `if (slots[i].busy) wait();`, then the pending work is doubtful on both.
void Frame::branchOnForgotten(const Region &R, Path &P,
                              const llvm::Instruction &Terminator) {
  if (isBoundOrAssertion(R.Loop, Terminator))
    return;
  for (const llvm::BasicBlock *Next : armsOf(Body, Terminator)) {
    auto *Known = llvm::find_if(
        Doubtful, [&](const DoubtfulBlock &Old) { return Old.Block == Next; });
    if (Known == Doubtful.end())
      Known = &Doubtful.emplace_back(DoubtfulBlock{Next});
    for (const Work &W : P.S.gpu().pending())
      insertSorted(Known->Pending, W.Tag);
  }
  if (!P.S.gpu().pending().empty() && governsWait(Terminator))
    P.S.editGpu().doubtAll();
}

/// After `if (ready) { launch(); ++queued; }` in a loop, a summary may allow
/// work to be pending while `queued` is 0. The rounds that ran one by one do
/// not, and what they lead to is real. So a path that has taken a test is
/// parted into those two.
Frame::Paths Frame::doubtLoose(const Region &R, Path P,
                               const llvm::Instruction &Test,
                               const Value &Condition) {
  const ValueTable &Values = E.values();
  Paths Parts;
  Path &Whole = Parts.emplace_back(std::move(P));
  if (Whole.S.gpu().pending().empty() || isBoundOrAssertion(R.Loop, Test))
    return Parts;

  const llvm::ArrayRef<Guard> Guards = Condition.Is == Value::Choice
                                           ? Values.guards(Condition.Symbol)
                                           : llvm::ArrayRef<Guard>();
  auto IsLoose = [&](const Constraint &C) {
    return Values.isLoose(Value::symbol(C.Symbol));
  };
  // A number that stands for many cases is no better than its cases.
  auto IsInexact = [&](SymbolId S) {
    return Values.info(S).IsLoose || !Values.info(S).Trust.certain();
  };
  Range Exact = Range::none(), Loose = Range::none();
  for (unsigned I : Whole.S.Path.feasible(Condition)) {
    Range &Kind =
        Values.restsOn(Values.alternatives(Condition)[I], IsInexact) ||
                (I < Guards.size() && llvm::any_of(Guards[I], IsLoose))
            ? Loose
            : Exact;
    Kind = Kind.unite(Range::exactly(I));
  }
  if (Loose.empty())
    return Parts;
  if (Exact.empty()) {
    branchOnForgotten(R, Whole, Test);
  } else if (governsWait(Test)) {
    const Value Selector = Value::symbol(Condition.Symbol);
    Path Doubted = Whole;
    if (!Whole.S.Path.assume(Selector, Exact))
      Parts.clear();
    Doubted.S.editGpu().doubtAll();
    if (Doubted.S.Path.assume(Selector, Loose))
      Parts.push_back(std::move(Doubted));
  }
  return Parts;
}

} // namespace umguard
