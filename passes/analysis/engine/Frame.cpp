// Control flow within a call, apart from loops.

#include "passes/analysis/engine/Frame.h"

#include "passes/analysis/engine/Engine.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

using llvm::BasicBlock;
using llvm::dyn_cast;

Frame::Frame(Engine &E, const llvm::Function &F, unsigned Depth)
    : E(E), F(F), Body(E.program().Bodies.of(F)), Depth(Depth) {}

Outcomes Frame::run(State S, llvm::ArrayRef<Value> Arguments) {
  Path P{std::move(S), {}};
  for (const llvm::Argument &Parameter : F.args()) {
    const unsigned Index = Parameter.getArgNo();
    Value Given = Index < Arguments.size() ? Arguments[Index] : Value();
    if (!Given.defined())
      Given = E.values().unknown();
    if (Parameter.hasByValAttr()) {
      const Value Size = Value::constant(sizeOf(Parameter.getParamByValType()));
      const Value Copy = local(Parameter);
      E.accesses().announce(P.S, {.Pointer = Given, .Size = Size});
      E.memory().copy(P.S, Copy, Given, Size);
      Given = Copy;
    }
    set(P, &Parameter, Given);
  }
  const CallStack::Scope Inside(E.stack(), CallStack::Call);
  Region Whole;
  Paths Entering;
  Entering.push_back(std::move(P));
  runRegion(Whole, &F.getEntryBlock(), std::move(Entering));
  return std::move(Results);
}

void Frame::runRegion(Region &R, const BasicBlock *Entry, Paths Entering) {
  // Only a cycle with several entries brings a region back to a block.
  llvm::SmallDenseMap<unsigned, unsigned> Revisits;
  unsigned Furthest = 0;

  runBlock(R, *Entry, std::move(Entering));
  while (!R.Ahead.empty() && !E.budget().exhausted()) {
    auto Next = R.Ahead.extract(R.Ahead.begin());
    auto &[Block, Waiting, Since] = Next.mapped();
    if (Next.key() <= Furthest &&
        ++Revisits[Next.key()] > most(Limit::CycleVisits)) {
      E.stack().moveTo(&Block->front());
      E.budget().pass(Limit::CycleVisits);
      E.gaps().notePathsMissing();
      continue;
    }
    Furthest = std::max(Furthest, Next.key());
    const llvm::Loop *Inner = Body.Loops.getLoopFor(Block);
    if (Inner != R.Loop)
      runLoop(R, *Inner, std::move(Waiting));
    else
      runBlock(R, *Block, std::move(Waiting));
  }
}

void Frame::runBlock(Region &R, const BasicBlock &Block, Paths Running) {
  if (has(E.functions().anywhere(), Traits::Concurrent))
    E.blocksRun().insert(&Block);
  Enclosing &Around = E.stack().enclosing();
  const llvm::SaveAndRestore<Confidence> Trust(Around.Path);
  const llvm::SaveAndRestore<llvm::SmallVector<WorkTag, 0>> Doubted(
      Around.DoubtedWork);
  for (const DoubtfulBlock &Chosen : Doubtful)
    if (Body.Dominators.dominates(Chosen.Block, &Block)) {
      Around.Path &= Confidence::forgotten();
      for (WorkTag Tag : Chosen.Pending)
        insertSorted(Around.DoubtedWork, Tag);
    }
  const llvm::SaveAndRestore<SymbolId> Divergence(Around.LastDivergence);
  for (const auto &[Order, Elsewhere] : R.Ahead)
    Around.LastDivergence = std::max(Around.LastDivergence, Elsewhere.Since);
  for (const llvm::Instruction &I : Block) {
    if (llvm::isa<llvm::PHINode>(I))
      continue;
    if (Running.empty())
      return;
    E.stack().moveTo(&I);
    E.budget().charge(Running.size());
    if (const auto *Call = dyn_cast<llvm::CallBase>(&I)) {
      runCall(R, *Call, Running);
      if (!I.isTerminator())
        continue;
    }
    for (Path &P : Running)
      if (I.isTerminator())
        leave(R, std::move(P), I);
      else
        set(P, &I, evaluate(P, I));
  }
}

void Frame::runCall(Region &R, const llvm::CallBase &Call, Paths &Running) {
  const auto *Invoke = dyn_cast<llvm::InvokeInst>(&Call);
  const std::uint64_t EffectsBefore = E.tally().Effects;
  Paths After;
  llvm::SmallVector<Value, 8> Arguments;
  for (Path &P : Running) {
    Arguments.clear();
    for (const llvm::Value *Argument : Call.args())
      Arguments.push_back(get(P, Argument));
    const Value Callee = get(P, Call.getCalledOperand());
    Outcomes Ends = E.calls().call(std::move(P.S), Callee, Arguments, &Call);
    for (Outcome &End : Ends) {
      Path Next{std::move(End.After),
                &End == &Ends.back() ? std::move(P.Registers) : P.Registers};
      if (!End.Threw) {
        set(Next, &Call,
            End.Result.defined() ? End.Result : E.values().unknown());
        // Paths that were apart can only meet if their activity has changed.
        if (Ends.size() > 1 || E.tally().Effects != EffectsBefore)
          add(After, std::move(Next), Call.getParent(), /*Inside=*/true);
        else
          After.push_back(std::move(Next));
      } else if (Invoke) {
        E.memory().store(Next.S, E.memory().slot(Slot::Exception), End.Result);
        follow(R, std::move(Next), Call.getParent(), Invoke->getUnwindDest());
      } else {
        finish(std::move(Next.S), End.Result, /*Threw=*/true);
      }
    }
  }
  Running = std::move(After);
}

void Frame::leave(Region &R, Path P, const llvm::Instruction &Terminator) {
  if (const auto *Branch = dyn_cast<llvm::BranchInst>(&Terminator)) {
    branch(R, std::move(P), *Branch);
  } else if (const auto *Switch = dyn_cast<llvm::SwitchInst>(&Terminator)) {
    dispatch(R, std::move(P), *Switch);
  } else if (const auto *Return = dyn_cast<llvm::ReturnInst>(&Terminator)) {
    const llvm::Value *Result = Return->getReturnValue();
    const Value Returned = Result ? get(P, Result) : Value();
    finish(std::move(P.S), Returned, /*Threw=*/false);
  } else if (llvm::isa<llvm::ResumeInst>(Terminator)) {
    const Value Thrown = E.memory().load(P.S, E.memory().slot(Slot::Exception));
    finish(std::move(P.S), Thrown, /*Threw=*/true);
  } else if (const auto *Invoke = dyn_cast<llvm::InvokeInst>(&Terminator)) {
    follow(R, std::move(P), Invoke->getParent(), Invoke->getNormalDest());
  } else {
    for (const BasicBlock *Next : llvm::successors(&Terminator))
      follow(R, P, Terminator.getParent(), Next);
  }
}

/// An unsigned number that is below a small one does not have its top bit set.
/// The test's own value tells only which is less, so this adds the rest.
bool Frame::assumeSmaller(Path &P, const llvm::Value &Condition, bool Truth) {
  const auto *Test = llvm::dyn_cast<llvm::ICmpInst>(&Condition);
  if (!Test || !Test->isUnsigned() || !isUserCode(F) ||
      !Test->getOperand(0)->getType()->isIntegerTy())
    return true;
  const bool LeftIsLess = (llvm::ICmpInst::isLT(Test->getPredicate()) ||
                           llvm::ICmpInst::isLE(Test->getPredicate())) == Truth;
  const Value Less = get(P, Test->getOperand(LeftIsLess ? 0 : 1));
  const Range Bound =
      P.S.Path.range(get(P, Test->getOperand(LeftIsLess ? 1 : 0)));
  return Less != Value::symbol(Less.Symbol) || Bound.low() < 0 ||
         Bound.high() == Range::Max || P.S.Path.assume(Less, {0, Range::Max});
}

void Frame::branch(Region &R, Path P, const llvm::BranchInst &Branch) {
  const BasicBlock *From = Branch.getParent();
  if (Branch.isUnconditional()) {
    follow(R, std::move(P), From, Branch.getSuccessor(0));
    return;
  }
  const bool Exiting = R.Loop && R.Loop->isLoopExiting(From);
  const Value Condition =
      Exiting && R.OpenExits && !P.S.Facts.get<TimedOut>().Before
          ? E.values().unknown()
          : get(P, Branch.getCondition());
  if (std::optional<bool> Truth = P.S.Path.truth(Condition)) {
    if (Exiting && E.loopHints().Distance)
      R.Distances[&Branch] = *E.loopHints().Distance;
    R.SeeksSentinel |=
        R.Loop && From == R.Loop->getHeader() && !E.loopHints().Distance;
    follow(R, std::move(P), From, Branch.getSuccessor(*Truth ? 0 : 1));
    return;
  }
  ++E.tally().Forks;
  if (Exiting)
    R.Undecided.push_back(Condition);
  R.SeeksEnd |=
      Exiting && From == R.Loop->getHeader() && E.loopHints().ComparedPointers;
  if (isGuess(Condition))
    branchOnForgotten(R, P, Branch);
  auto Take = [&](Path Taken, bool Truth) {
    if (!Taken.S.Path.assumeTruth(Condition, Truth) ||
        !assumeSmaller(Taken, *Branch.getCondition(), Truth))
      return;
    E.tables().noteTest(Taken.S, Condition);
    for (Path &Part : doubtLoose(R, std::move(Taken), Branch, Condition))
      follow(R, std::move(Part), From, Branch.getSuccessor(Truth ? 0 : 1));
  };
  Take(P, true);
  Take(std::move(P), false);
}

void Frame::dispatch(Region &R, Path P, const llvm::SwitchInst &Switch) {
  const Value Condition = get(P, Switch.getCondition());
  const Range Possible = P.S.Path.range(Condition);
  if (!Possible.single()) {
    ++E.tally().Forks;
    if (R.Loop && R.Loop->isLoopExiting(Switch.getParent()))
      R.Undecided.push_back(Condition);
    if (isGuess(Condition))
      branchOnForgotten(R, P, Switch);
  }
  for (const auto &Case : Switch.cases()) {
    const std::int64_t Label = get(P, Case.getCaseValue()).Offset;
    if (!Possible.contains(Label))
      continue;
    Path Taken = P;
    if (Taken.S.Path.assume(Condition, Range::exactly(Label)))
      follow(R, std::move(Taken), Switch.getParent(), Case.getCaseSuccessor());
    if (!P.S.Path.assume(Condition, Range().without(Label)))
      return;
    // A range has no room for holes that are far apart.
    if (P.S.Path.range(Condition).contains(Label) &&
        !P.S.Path.assumeTruth(Arithmetic(E.values(), P.S.Path)
                                  .compare(llvm::CmpInst::ICMP_EQ, Condition,
                                           Value::constant(Label)),
                              false))
      return;
  }
  follow(R, std::move(P), Switch.getParent(), Switch.getDefaultDest());
}

void Frame::follow(Region &R, Path P, const BasicBlock *From,
                   const BasicBlock *To) {
  if (R.Runs != Region::Whole && From == R.Loop->getHeader() &&
      R.Loop->contains(To) == (R.Runs == Region::HeaderExits))
    return;
  if (R.Runs == Region::HeaderTest)
    return R.Repeating.push_back(std::move(P));
  llvm::SmallVector<Value, 4> Incoming;
  for (const llvm::PHINode &Phi : To->phis())
    Incoming.push_back(get(P, Phi.getIncomingValueForBlock(From)));
  for (auto [Phi, V] : llvm::zip(To->phis(), Incoming))
    set(P, &Phi, V);
  route(R, std::move(P), To);
}

void Frame::route(Region &R, Path P, const BasicBlock *To) {
  if (R.Loop && To == R.Loop->getHeader()) {
    add(R.Repeating, std::move(P), To);
    return;
  }
  Agenda &Into = R.Loop && !R.Loop->contains(To) ? *R.Exits : R.Ahead;
  Arrivals &At = Into[Body.Order.lookup(To)];
  At.Block = To;
  At.Since = E.values().nextSelector();
  add(At.Waiting, std::move(P), To);
}

void Frame::finish(State S, const Value &Result, bool Threw) {
  if (S.Facts.get<GivingUp>().Until == &F)
    return;
  for (ObjectId Local : Locals)
    if (S.Heap.get(Local))
      S.Heap.edit(Local) = {};
  E.paths().add(Results, {std::move(S), Result, Threw});
}

std::size_t Frame::partnerOf(const Paths &Kept, const Path &New) const {
  llvm::SmallVector<const State *, 4> States;
  for (const Path &P : Kept)
    States.push_back(&P.S);
  return E.paths().choosePartner(States, New.S);
}

void Frame::add(Paths &Into, Path New, const BasicBlock *At, bool Inside) {
  const std::size_t Index = Into.empty() ? 0 : partnerOf(Into, New);
  if (Index == Into.size())
    Into.push_back(std::move(New));
  else
    join(Into[Index], New, At, Inside, Join::Merge);
}

Join Frame::join(Path &Into, const Path &Other, const BasicBlock *At,
                 bool Inside, Join::Mode How, LoopSummary Loop) {
  Join Both = E.paths().join(Into.S, Other.S, How, Loop);
  Into.Registers.forEachDifference(
      Other.Registers,
      [&](unsigned Register, const Value &Mine, const Value &Theirs) {
        if (Body.isLive(Register, At, Inside))
          Into.Registers.edit(Register) = Both.value(Mine, Theirs);
      });
  return Both;
}

} // namespace umguard
