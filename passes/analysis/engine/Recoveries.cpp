#include "passes/analysis/engine/Recoveries.h"

#include "passes/ir/FunctionKinds.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

#include <map>

namespace umguard {

using llvm::BasicBlock;
using llvm::CallBase;
using llvm::Constant;
using llvm::dyn_cast;

/// Goes forward from a call and out through its callers, with nothing known but
/// the call's status and the constants that follow from it. Each block is
/// visited once. The blocks that a failure reaches, and a success does not, are
/// the program's handling of that failure.
class Recoveries::Walk {
public:
  /// A block, with the call through which the walk went down into it.
  using Places =
      llvm::DenseSet<std::pair<const CallBase *, const BasicBlock *>>;

  /// `Success` is the walk of a success, if that has been made.
  Walk(Recoveries &Owner, std::int64_t Status, bool Busy,
       const Walk *Success = nullptr)
      : Owner(Owner), Status(Status), Busy(Busy), Success(Success),
        // A success has more to do, and must get at least as far.
        Fuel(most(Limit::FailureLookahead) * (Status ? 1 : 8)) {}

  /// Finds whether the program tests the status, and then does work that is
  /// not common.
  Handling run(const llvm::Value *Output) {
    const llvm::SmallVector<const CallBase *> Calls = enclosingCalls();
    const CallBase &First = *Calls.front();
    if (Output)
      Stored[slotOf(Output)] =
          Status ? Constant::getNullValue(Output->getType())
                 : dyn_cast<Constant>(First.getCalledOperand());
    Ends Left{Flow(), std::nullopt, numberFor(First, Status)};
    for (const CallBase *Call : Calls) {
      Outermost = Call->getFunction();
      Body Caller(*Outermost, Owner.Bodies, nullptr, 0);
      if (const std::optional<Flow> Now = resume(Caller, *Call, Left))
        runBlock(Caller, *Call->getParent(), Call->getNextNode(), *Now);
      Left = finish(Caller);
    }
    return {Status,
            Tested && (GoesOn || (Left.Returns && Left.Returns->Worked)),
            CleansUpIn};
  }

  Places Reached;
  /// The numbers with which the status is compared.
  llvm::SmallSetVector<std::int64_t, 4> Compared;

private:
  /// What has happened on some path to a place.
  struct Flow {
    /// The handling has done something that the rules care about.
    bool Worked = false;
    bool Freed = false;
    /// `cudaGetLastError` has yet to take the status.
    bool StatusKept = true;
    /// It has freed or read managed memory, other than while unwinding.
    bool CleanedUp = false;
    bool Unwinding = false;
    /// On every path, it has passed a call that may wait for the GPU.
    bool Waited = false;
  };
  /// How a function ends.
  struct Ends {
    std::optional<Flow> Returns, Throws;
    Constant *Result = nullptr;
  };
  /// One function that is being walked.
  struct Body {
    Body(const llvm::Function &F, FunctionBodies &Bodies, const CallBase *From,
         unsigned Depth)
        : Shape(Bodies.of(F)), From(From), Depth(Depth) {}

    const FunctionBody &Shape;
    const CallBase *From;
    unsigned Depth;
    std::map<unsigned, std::pair<const BasicBlock *, std::optional<Flow>>>
        Ahead;
    llvm::DenseSet<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
    Ends Left;
  };
  using Slot = std::pair<const llvm::Value *, std::int64_t>;

  static void merge(std::optional<Flow> &Into, Flow New) {
    if (Into)
      New = {
          New.Worked || Into->Worked,         New.Freed || Into->Freed,
          New.StatusKept || Into->StatusKept, New.CleanedUp || Into->CleanedUp,
          New.Unwinding && Into->Unwinding,   New.Waited && Into->Waited};
    Into = New;
  }

  static Constant *numberFor(const CallBase &Call, std::int64_t Number) {
    return Call.getType()->isIntegerTy()
               ? llvm::ConstantInt::get(Call.getType(), Number)
               : nullptr;
  }

  llvm::SmallVector<const CallBase *> enclosingCalls() {
    llvm::SmallVector<const CallBase *> Calls;
    for (const llvm::Instruction *At : Owner.Stack.calls()) {
      const auto *Call = dyn_cast<CallBase>(At);
      if (!Call)
        break;
      if (!Calls.empty())
        bind(*Calls.back()->getFunction(), *Call);
      Calls.push_back(Call);
    }
    return Calls;
  }

  void bind(const llvm::Function &Callee, const CallBase &Call) {
    for (auto [Parameter, Given] : llvm::zip(Callee.args(), Call.args())) {
      Known[&Parameter] = Known.lookup(Given);
      Passed[&Parameter] = Given;
    }
  }

  /// Names the memory at `Pointer` by the outermost expression for it.
  Slot slotOf(const llvm::Value *Pointer) const {
    Slot Found{Pointer, 0};
    for (unsigned Step = 0;
         Found.first->getType()->isPointerTy() && Step < most(Limit::CallDepth);
         ++Step) {
      std::int64_t Offset = 0;
      const llvm::Value *Base = llvm::GetPointerBaseWithConstantOffset(
          Found.first, Offset, Owner.Stack.current()->getDataLayout());
      Found = {Base, Found.second + Offset};
      if (!Passed.contains(Base))
        break;
      Found.first = Passed.lookup(Base);
    }
    return Found;
  }

  Constant *valueOf(const llvm::Value *V) const {
    // LLVM's folder takes mutable constants.
    return llvm::isa<llvm::ConstantData>(V)
               ? llvm::cast<Constant>(const_cast<llvm::Value *>(V))
               : Known.lookup(V);
  }

  void goTo(Body &In, const BasicBlock &From, const BasicBlock *To, Flow Now) {
    const unsigned Order = In.Shape.Order.lookup(To);
    if (Order > In.Shape.Order.lookup(&From)) {
      In.Edges.insert({&From, To});
      In.Ahead[Order].first = To;
      return merge(In.Ahead[Order].second, Now);
    }
    // Freeing memory and trying again is a recovery too.
    GoesOn |= Now.Worked || Now.Freed;
    llvm::SmallVector<BasicBlock *> Exits;
    if (const llvm::Loop *L = In.Shape.Loops.getLoopFor(To))
      L->getExitBlocks(Exits);
    for (const BasicBlock *Exit : Exits) {
      if (Exit->isLandingPad())
        continue;
      // What the loop does meanwhile is not known, and nor are the exit's phis.
      In.Edges.insert({nullptr, Exit});
      if (In.Shape.Order.lookup(Exit) > In.Shape.Order.lookup(&From))
        goTo(In, From, Exit, Now);
      else
        Reached.insert({In.From, Exit});
    }
  }

  Ends finish(Body &In) {
    while (!In.Ahead.empty()) {
      const auto [Block, Now] = In.Ahead.extract(In.Ahead.begin()).mapped();
      runBlock(In, *Block, &Block->front(), *Now);
    }
    return In.Left;
  }

  /// Goes on from a call that has ended. Returns the flow into the next
  /// instruction of its block, if there is one.
  std::optional<Flow> resume(Body &In, const CallBase &Call, const Ends &Left) {
    Known[&Call] = Left.Result;
    const auto *Invoke = dyn_cast<llvm::InvokeInst>(&Call);
    if (Left.Throws && Invoke)
      goTo(In, *Call.getParent(), Invoke->getUnwindDest(), *Left.Throws);
    else if (Left.Throws)
      merge(In.Left.Throws, *Left.Throws);
    if (!Invoke)
      return Left.Returns;
    if (Left.Returns)
      goTo(In, *Call.getParent(), Invoke->getNormalDest(), *Left.Returns);
    return std::nullopt;
  }

  void runBlock(Body &In, const BasicBlock &Block, const llvm::Instruction *I,
                Flow Now) {
    Reached.insert({In.From, &Block});
    const bool Handles = Status && Tested && !isCommon(In, &Block);
    for (; Fuel > 0; I = I->getNextNode()) {
      --Fuel;
      Now.Worked |= Handles && isWork(*I);
      if (Status && takesOtherData(In, *I))
        Now.Worked = Tested = true;
      if (Busy && !Now.Waited)
        noteUnprotected(*I, Now);
      // A second free may well be in a destructor, or in common code.
      if ((Now.CleanedUp || (Handles && !Now.Unwinding)) &&
          isCleanUp(*I, /*OnlyFrees=*/!Handles)) {
        Now.CleanedUp = true;
        CleansUpIn = Outermost;
      }
      if (const auto *Call = dyn_cast<CallBase>(I)) {
        const std::optional<Flow> Next =
            resume(In, *Call, runCall(In, *Call, Now, Handles));
        if (!Next)
          return;
        Now = *Next;
      } else if (I->isTerminator()) {
        return leave(In, *I, Now);
      } else {
        Known[I] = evaluate(In, *I);
      }
    }
    GoesOn |= Now.Worked;
  }

  bool isCommon(const Body &In, const BasicBlock *Block) const {
    return Success && Success->Reached.contains({In.From, Block});
  }

  static bool isDefinedBefore(const llvm::Value &V, const BasicBlock &Block) {
    const auto *I = dyn_cast<llvm::Instruction>(&V);
    return I ? I->getParent() != &Block && !llvm::isa<llvm::ExtractValueInst>(I)
             : llvm::isa<llvm::Argument>(V);
  }

  /// Whether the status chooses a stream or a buffer here, or is kept as a
  /// flag.
  bool takesOtherData(const Body &In, const llvm::Instruction &I) const {
    if (!isUserCode(*I.getFunction()))
      return false;
    if (const auto *Store = dyn_cast<llvm::StoreInst>(&I))
      return Known.lookup(I.getOperand(0)) &&
             I.getOperand(0)->getType()->isIntegerTy(8) &&
             !llvm::isa<llvm::AllocaInst>(Store->getPointerOperand());
    if (!I.getType()->isPointerTy())
      return false;
    if (const auto *Phi = dyn_cast<llvm::PHINode>(&I))
      return Tested &&
             llvm::any_of(Phi->incoming_values(), [&](const llvm::Use &One) {
               const BasicBlock *From = Phi->getIncomingBlock(One);
               return In.Edges.contains({From, I.getParent()}) &&
                      !isCommon(In, From) &&
                      (llvm::isa<llvm::LoadInst, llvm::AllocaInst>(One) ||
                       isDefinedBefore(*One, *From));
             });
    return llvm::isa<llvm::SelectInst>(I) && Known.lookup(I.getOperand(0)) &&
           !llvm::all_of(llvm::drop_begin(I.operands()),
                         llvm::IsaPred<Constant>);
  }

  /// Notes a use of managed memory that no wait has come before. It matters if
  /// only the failure leads there like that, be it in a destructor.
  void noteUnprotected(const llvm::Instruction &I, Flow &Now) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const llvm::Function *Callee = Call ? directCallee(*Call) : nullptr;
    const bool Touches = Callee && !Owner.Graph[*Callee].Model
                             ? Owner.Pending[*Callee].Exposed != Queues::None
                             : !has(Owner.Graph.traitsOf(I), Traits::Gpu) &&
                                   isCleanUp(I, /*OnlyFrees=*/false);
    Now.Waited = has(Owner.Graph.traitsOf(I), Traits::Synchronizes);
    if (Touches)
      Unprotected.insert(&I);
    if (!Touches || !Status || !Tested ||
        (Success && Success->Unprotected.contains(&I)))
      return;
    if (Now.Unwinding)
      CleansUpIn = Outermost;
    else
      GoesOn = true;
  }

  void noteComparison(const llvm::Value *Operand, const Constant *With) {
    const auto *Own =
        llvm::dyn_cast_or_null<llvm::ConstantInt>(Known.lookup(Operand));
    const auto *Code = llvm::dyn_cast_or_null<llvm::ConstantInt>(With);
    if (Own && Code && Own->getBitWidth() == 32 &&
        Own->getSExtValue() == Status && Code->getSExtValue() > 0)
      Compared.insert(Code->getSExtValue());
  }

  Constant *evaluate(const Body &In, const llvm::Instruction &I) {
    if (const auto *Store = dyn_cast<llvm::StoreInst>(&I))
      return Stored[slotOf(Store->getPointerOperand())] =
                 Known.lookup(Store->getValueOperand());
    if (const auto *Load = dyn_cast<llvm::LoadInst>(&I)) {
      Constant *Found = Stored.lookup(slotOf(Load->getPointerOperand()));
      // The output may be a count, which is 0 after a failure.
      if (Found && Found->getType()->isPointerTy() &&
          I.getType()->isIntegerTy(32))
        return llvm::ConstantInt::get(I.getType(), !Found->isNullValue());
      return Found && Found->getType() == I.getType() ? Found : nullptr;
    }
    llvm::SmallVector<Constant *, 3> Operands;
    if (const auto *Phi = dyn_cast<llvm::PHINode>(&I)) {
      for (const llvm::Use &Incoming : Phi->incoming_values())
        if (In.Edges.contains({Phi->getIncomingBlock(Incoming), I.getParent()}))
          Operands.push_back(valueOf(Incoming));
      return Tested && !Operands.empty() && llvm::all_equal(Operands) &&
                     !In.Shape.Loops.isLoopHeader(I.getParent()) &&
                     !In.Edges.contains({nullptr, I.getParent()})
                 ? Operands.front()
                 : nullptr;
    }
    for (const llvm::Value *Operand : I.operands())
      Operands.push_back(valueOf(Operand));
    if (llvm::isa<llvm::ICmpInst>(I))
      for (const unsigned Side : {0, 1})
        noteComparison(I.getOperand(Side), Operands[1 - Side]);
    if (llvm::isa<llvm::SelectInst>(I) && Operands[0])
      return Operands[Operands[0]->isNullValue() ? 2 : 1];
    if (!llvm::isa<llvm::CastInst, llvm::CmpInst, llvm::BinaryOperator>(I) ||
        llvm::is_contained(Operands, nullptr))
      return nullptr;
    return llvm::ConstantFoldInstOperands(const_cast<llvm::Instruction *>(&I),
                                          Operands, I.getDataLayout());
  }

  void leave(Body &In, const llvm::Instruction &Last, Flow Now) {
    if (llvm::isa<llvm::ResumeInst>(Last))
      return merge(In.Left.Throws, Now);
    Constant *Operand =
        Last.getNumOperands() ? valueOf(Last.getOperand(0)) : nullptr;
    if (llvm::isa<llvm::ReturnInst>(Last)) {
      if (Last.getFunction()->getName() == "main" && Operand &&
          !Operand->isNullValue())
        return;
      In.Left.Result =
          !In.Left.Returns || In.Left.Result == Operand ? Operand : nullptr;
      return merge(In.Left.Returns, Now);
    }
    const BasicBlock &Block = *Last.getParent();
    const auto *Number = llvm::dyn_cast_or_null<llvm::ConstantInt>(Operand);
    if (!Number) {
      for (const BasicBlock *Next : llvm::successors(&Block))
        goTo(In, Block, Next, Now);
      return;
    }
    Tested |= Known.lookup(Last.getOperand(0)) != nullptr;
    const auto *Switch = dyn_cast<llvm::SwitchInst>(&Last);
    if (Switch)
      for (const auto &Case : Switch->cases())
        noteComparison(Switch->getCondition(), Case.getCaseValue());
    goTo(In, Block,
         Switch ? Switch->findCaseValue(Number)->getCaseSuccessor()
                : Last.getSuccessor(Number->isZero()),
         Now);
  }

  Ends runCall(const Body &In, const CallBase &Call, Flow Now, bool Handles) {
    Ends Left;
    const llvm::Function *Callee = directCallee(Call);
    // A helper may free memory before it gives up.
    if (Call.doesNotReturn() ||
        (Callee && Owner.Graph[*Callee].GivesUp &&
         !has(Owner.Graph[*Callee].Own, Traits::Frees))) {
      Now.Unwinding = true;
      if (!Call.doesNotThrow())
        Left.Throws = Now;
      return Left;
    }
    Now.Unwinding &= !Callee || Callee->getName() != "__cxa_begin_catch";
    Now.Freed |= Handles && has(Owner.Graph.traitsOf(Call), Traits::Frees);
    Left.Returns = Now;
    if (!Callee)
      return Left;
    const FunctionInfo &Info = Owner.Graph[*Callee];
    if (Info.Model && Info.Model->ReadsLastError) {
      Left.Result = Now.StatusKept ? numberFor(Call, Status) : nullptr;
      Left.Returns->StatusKept &=
          Info.Model->HandledBy != libraries::Handler::TakeLastError;
      return Left;
    }
    const bool SeesStatus =
        (Now.StatusKept && has(Info.All, Traits::ReadsLastError)) ||
        llvm::any_of(Call.args(), [&](const llvm::Value *Given) {
          return Known.lookup(Given);
        });
    if (!hasOwnBody(*Callee, Info) || In.Depth >= most(Limit::FailureHelpers) ||
        !(Handles ? isUserCode(*Callee) : SeesStatus))
      return Left;
    bind(*Callee, Call);
    Body Helper(*Callee, Owner.Bodies, &Call, In.Depth + 1);
    runBlock(Helper, Callee->front(), &Callee->front().front(), Now);
    return finish(Helper);
  }

  /// Whether `I` frees managed memory or, without `OnlyFrees`, uses it.
  bool isCleanUp(const llvm::Instruction &I, bool OnlyFrees) const {
    const PointsTo &Pointers = Owner.Graph.pointers();
    if (const llvm::Value *Pointer = llvm::getLoadStorePointerOperand(&I))
      return !OnlyFrees && I.getFunction() == Outermost &&
             Pointers.mayBeManaged(*Pointer);
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !isUserCode(*I.getFunction()))
      return false;
    // A destructor is given only what holds the pointer.
    if (OnlyFrees)
      return has(Owner.Graph.traitsOf(I), Traits::Frees);
    const llvm::Function *Callee = directCallee(*Call);
    return Callee && Owner.Graph[*Callee].Model &&
           llvm::any_of(Call->args(), [&](const llvm::Value *Given) {
             return Given->getType()->isPointerTy() &&
                    Pointers.mayBeManaged(*Given);
           });
  }

  /// Whether `I` allocates, launches, uses managed memory, or sets a flag that
  /// may choose such things later.
  bool isWork(const llvm::Instruction &I) const {
    const PointsTo &Pointers = Owner.Graph.pointers();
    if (const llvm::Value *Pointer = llvm::getLoadStorePointerOperand(&I))
      return Pointers.mayBeManaged(*Pointer) ||
             (isUserCode(*I.getFunction()) &&
              llvm::isa<llvm::ConstantInt>(I.getOperand(0)) &&
              I.getOperand(0)->getType()->isIntegerTy(8));
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      return false;
    const Traits All = Owner.Graph.traitsOf(I);
    if (has(All, Traits::Allocates | Traits::Launches | Traits::Copies))
      return true;
    const llvm::Function *Callee = directCallee(*Call);
    if (const auto *Model = Callee ? Owner.Graph[*Callee].Model : nullptr;
        Model && Model->Allocates != libraries::Resource::None)
      return Model->usesGpu() || (isUserCode(*I.getFunction()) &&
                                  !Callee->getName().starts_with("__cxa"));
    return !has(All, Traits::Frees) &&
           llvm::any_of(Call->args(), [&](const llvm::Value *Given) {
             return Given->getType()->isPointerTy() &&
                    Pointers.mayBeManaged(*Given);
           });
  }

  Recoveries &Owner;
  const std::int64_t Status;
  const bool Busy;
  const Walk *const Success;
  llvm::DenseSet<const llvm::Instruction *> Unprotected;
  std::uint64_t Fuel;
  llvm::DenseMap<const llvm::Value *, Constant *> Known;
  llvm::DenseMap<Slot, Constant *> Stored;
  /// For a parameter, its argument.
  llvm::DenseMap<const llvm::Value *, const llvm::Value *> Passed;
  /// The status has decided a branch.
  bool Tested = false;
  bool GoesOn = false;
  /// The caller that the walk has come out to.
  const llvm::Function *Outermost = nullptr;
  const llvm::Function *CleansUpIn = nullptr;
};

bool Recoveries::canSeeStatus() const {
  return !Stack.current()->use_empty() ||
         llvm::any_of(Stack.calls(), [&](const llvm::Instruction *At) {
           return has(Graph[*At->getFunction()].All, Traits::ReadsLastError);
         });
}

llvm::SmallVector<Recoveries::Handling, 1>
Recoveries::handlings(std::int64_t Usual, const llvm::Value *Output,
                      bool Busy) {
  auto [Answer, IsNew] =
      Answers.try_emplace({Stack.callPath(Stack.here()), Busy});
  if (!IsNew || (!Output && !canSeeStatus()))
    return Answer->second;
  auto Matters = [](const Handling &H) { return H.Recovers || H.CleansUpIn; };
  std::optional<Walk> Success;
  std::vector<Walk::Places> Ways;
  llvm::SmallSetVector<std::int64_t, 4> Errors;
  Errors.insert(Usual);
  for (unsigned Next = 0;
       Next < Errors.size() && Next < most(Limit::FailureCodes); ++Next) {
    // With nothing in common, this is quick to rule out a program that exits.
    Walk Quick(*this, Errors[Next], Busy);
    const bool MayMatter = Matters(Quick.run(Output));
    // `cudaErrorUnknown` stands for all those that the program does not name.
    constexpr std::int64_t AnyOther = 999;
    if (Quick.Compared.contains(Usual))
      Errors.insert(AnyOther);
    Errors.insert(Quick.Compared.begin(), Quick.Compared.end());
    if (!MayMatter || llvm::is_contained(Ways, Quick.Reached))
      continue;
    Ways.push_back(std::move(Quick.Reached));
    if (!Success)
      Success.emplace(*this, 0, Busy).run(Output);
    if (const Handling Found =
            Walk(*this, Errors[Next], Busy, &*Success).run(Output);
        Matters(Found))
      Answer->second.push_back(Found);
  }
  return Answer->second;
}

} // namespace umguard
