#include "passes/summary/PendingWork.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/summary/BottomUp.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

namespace umguard {

namespace {

using libraries::Handler;
using libraries::Role;

/// The dataflow analysis of one body.
class BodySummarizer {
public:
  BodySummarizer(const Function &F, const Functions &Graph,
                 const PendingWork &Known, PendingOptions Options)
      : F(F), Graph(Graph), Known(Known), Options(Options) {}

  PendingSummary run() {
    findLaunchStreams();
    for (const BasicBlock *Block :
         ReversePostOrderTraversal<const Function *>(&F))
      Order.try_emplace(Block, Order.size());
    Entering.resize(Order.size());
    flowTo(&F.getEntryBlock(), PendingState::atEntry());
    while (!Agenda.empty()) {
      const auto [Position, Block] = *Agenda.begin();
      Agenda.erase(Agenda.begin());
      Current = Position;
      runBlock(*Block, Entering[Position]);
    }
    for (const auto &[Key, Found] : Exposures)
      Result.Exposures.push_back(Found);
    return std::move(Result);
  }

private:
  /// `k<<<grid, block, 0, stream>>>()` gives its stream to one call, and then
  /// calls the kernel's stub.
  void findLaunchStreams() {
    if (!has(Graph[F].All, Traits::Launches))
      return;
    SmallVector<const llvm::Value *, 2> Configured;
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? directCallee(*Call) : nullptr;
      if (!Callee)
        continue;
      if (const auto *Model = Graph[*Callee].Model;
          Model && Model->HandledBy == Handler::PushConfiguration)
        Configured.push_back(Call->getArgOperand(Call->arg_size() - 1));
      else if (isKernel(*Callee) && !Configured.empty())
        LaunchStreams[Call] = Configured.pop_back_val();
    }
  }

  void flowTo(const BasicBlock *Block, PendingState State) {
    const unsigned Position = Order.lookup(Block);
    // The next iteration may compute another stream with the same expression.
    if (Position <= Current)
      State.forgetStreams();
    if (Entering[Position].join(State))
      Agenda.emplace(Position, Block);
  }

  void runBlock(const BasicBlock &Block, PendingState State) {
    for (const Instruction &I : Block) {
      if (const auto *Call = dyn_cast<CallBase>(&I))
        runCall(*Call, State);
      else if (const llvm::Value *Pointer = accessedPointer(I))
        noteAccess(I, *Pointer, State);
      if (!State.reached())
        return;
      if (!State.queued().empty() && !isLaunch(I) &&
          (has(Graph.traitsOf(I), Traits::StoresPointers | Traits::Allocates) ||
           (isa<StoreInst>(I) && I.getOperand(0)->getType()->isPointerTy())))
        State.forgetStreams();
    }
    const Instruction *Last = Block.getTerminator();
    if (isa<ReturnInst, ResumeInst>(Last))
      leave(isa<ReturnInst>(Last) ? Result.Return : Result.Unwind, State);
    else if (const auto *Invoke = dyn_cast<InvokeInst>(Last))
      flowTo(Invoke->getNormalDest(), State);
    else
      for (const BasicBlock *Next : successors(&Block))
        flowTo(Next, State);
  }

  static void leave(PendingState &Exit, PendingState State) {
    State.forgetStreams();
    Exit.join(State);
  }

  bool isLaunch(const Instruction &I) const {
    return LaunchStreams.contains(dyn_cast<CallBase>(&I));
  }

  static const llvm::Value *accessedPointer(const Instruction &I) {
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(I)
               ? I.getOperand(0)
               : getLoadStorePointerOperand(&I);
  }

  bool mayBeShared(const llvm::Value &Pointer) const {
    return Graph.pointers().mayBeManaged(Pointer) ||
           (Options.SharesAllMemory && !isa<ConstantData>(Pointer));
  }

  void noteAccess(const Instruction &I, const llvm::Value &Pointer,
                  const PendingState &State) {
    if (mayBeShared(Pointer))
      expose(I, nullptr, Queues::All, State);
  }

  /// Notes that work in `Meeting` would meet an access at `I`, or in `Callee`.
  void expose(const Instruction &I, const Function *Callee, Queues Meeting,
              const PendingState &State) {
    if (Meeting == Queues::None)
      return;
    Exposure &Found = Exposures[{&I, Callee}];
    Found.At = &I;
    Found.Callee = Callee;
    Found.Inherited |= State.inherited() & Meeting;
    for (const QueuedWork &W : State.queued())
      if (overlap(W.In, Meeting)) {
        Found.Own |= W.In;
        Found.Launch = W.Launch;
      }
    Result.Exposed |= Found.Inherited;
    Result.HoldsCandidates |= Found.Launch != nullptr;
  }

  /// A variadic function of the user's may print what a pointer leads to.
  bool isLoggedText(const CallBase &Call, unsigned Index) const {
    const Function *Callee = directCallee(Call);
    return Callee && Index >= Callee->arg_size() &&
           hasOwnBody(*Callee, Graph[*Callee]) &&
           Call.getArgOperand(Index)->getType()->isPointerTy();
  }

  void runCall(const CallBase &Call, PendingState &State) {
    for (unsigned I = 0; I < Call.arg_size(); ++I)
      if (Call.isByValArgument(I) || isLoggedText(Call, I) ||
          (isa<MemIntrinsic>(Call) &&
           Call.getArgOperand(I)->getType()->isPointerTy()))
        noteAccess(Call, *Call.getArgOperand(I), State);

    // The callee or, if that is a library's, its callback is taken as optional.
    const SmallVector<const Function *, 2> Callees = Graph.calleesOf(Call);
    PendingState Returned;
    PendingState Thrown;
    if (Callees.empty() || Graph.pointers().mayCallUnseen(Call))
      Returned = Thrown = State;
    for (const Function *Callee : Callees) {
      PendingState After = State;
      if (hasOwnBody(*Callee, Graph[*Callee])) {
        const PendingSummary &Summary = Known[*Callee];
        if (Options.SharesAllMemory || !Graph.pointers().staysApart(Call))
          expose(Call, Callee, Summary.Exposed, State);
        Result.HoldsCandidates |= Summary.HoldsCandidates;
        After.apply(Summary.Unwind, Call);
        Thrown.join(After);
        After = State;
        After.apply(Summary.Return, Call);
      } else if (isKernel(*Callee)) {
        After.queue(workOn(LaunchStreams.lookup(&Call), Call));
      } else {
        if (Graph[*Callee].Model)
          runDescribed(Call, Graph[*Callee], After);
        // CUDA's own functions are C, and do not throw.
        if (!has(Graph[*Callee].Own, Traits::Gpu) ||
            Graph[*Callee].Model->Throws)
          Thrown.join(After);
      }
      Returned.join(After);
    }
    if (Thrown.reached() && !Call.doesNotThrow()) {
      if (const auto *Invoke = dyn_cast<InvokeInst>(&Call))
        flowTo(Invoke->getUnwindDest(), Thrown);
      else
        leave(Result.Unwind, Thrown);
    }
    State = Call.doesNotReturn() ? PendingState() : std::move(Returned);
  }

  bool isDefaultStream(const llvm::Value *Stream) const {
    return isa_and_nonnull<ConstantPointerNull>(Stream) &&
           !F.hasFnAttribute(attr::PerThreadStream);
  }

  /// `Stream` is null if it is not known.
  QueuedWork workOn(const llvm::Value *Stream, const CallBase &Call) const {
    if (isDefaultStream(Stream))
      return {Queues::Default, nullptr, &Call};
    return {Queues::Created, Stream, &Call};
  }

  /// The stream that a description names, or null if it cannot be read off.
  static const llvm::Value *streamOf(const CallBase &Call,
                                     const FunctionInfo &Callee) {
    const libraries::Description &D = *Callee.Model;
    if (D.has(Role::StreamOwner) || D.StreamOffset ||
        (D.HandledBy != Handler::None && !D.has(Role::Stream)))
      return nullptr;
    if (const auto Index = Callee.bind(Call).find(Role::Stream))
      return Call.getArgOperand(*Index);
    return ConstantPointerNull::get(PointerType::getUnqual(Call.getContext()));
  }

  void waitForStream(const llvm::Value *Stream, PendingState &State) const {
    if (isDefaultStream(Stream))
      State.drain(Queues::Default);
    else if (Stream)
      State.drainStream(*Stream);
  }

  void runTransfer(const CallBase &Call, const FunctionInfo &Callee,
                   PendingState &State) const {
    const libraries::BoundCall Bound = Callee.bind(Call);
    const bool Shared = Callee.Model->HandledBy != Handler::None ||
                        any_of(Call.args(), [&](const llvm::Value *Operand) {
                          return Graph.pointers().mayBeManaged(*Operand);
                        });
    const bool Async = Callee.Model->Syncs == libraries::Wait::None;
    CopyDirection Direction = Callee.Model->Direction;
    if (const auto Index = Bound.find(Role::Direction))
      if (const auto *Kind = dyn_cast<ConstantInt>(Call.getArgOperand(*Index)))
        Direction = static_cast<CopyDirection>(Kind->getZExtValue());
    const bool IsSet = Callee.Model->has(Role::Value) ||
                       Callee.Model->HandledBy == Handler::Memset3D;
    if (Shared && (Async || Options.Strict || IsSet ||
                   Direction == CopyDirection::DeviceToDevice))
      return State.queue(workOn(streamOf(Call, Callee), Call));
    if (!Async && !IsSet && Direction < CopyDirection::DeviceToDevice)
      waitForStream(streamOf(Call, Callee), State);
  }

  void runDescribed(const CallBase &Call, const FunctionInfo &Callee,
                    PendingState &State) {
    const libraries::Description &D = *Callee.Model;
    if (D.transfers())
      return runTransfer(Call, Callee, State);
    for (const libraries::ArgumentAccess &Access :
         Callee.bind(Call).cpuAccesses())
      noteAccess(Call, *Call.getArgOperand(Access.Index), State);

    if (!D.CpuReaches.empty() && has(Graph.anywhere(), Traits::MakesManaged))
      expose(Call, nullptr, Queues::All, State);

    const bool SurelyWaits = D.Syncs != libraries::Wait::None &&
                             D.SyncsWhen == libraries::Certainty::Always;
    if (D.Launches && !SurelyWaits)
      State.queue(workOn(streamOf(Call, Callee), Call));
    if (SurelyWaits && D.Syncs == libraries::Wait::Device)
      State.drain(Queues::Default | Queues::Created);
    if (SurelyWaits && D.Syncs == libraries::Wait::Stream)
      waitForStream(streamOf(Call, Callee), State);
    if (is_contained({Handler::SetDevice, Handler::SetContext,
                      Handler::CreateContext, Handler::PushContext,
                      Handler::PopContext},
                     D.HandledBy))
      State.switchDevice();
  }

  const Function &F;
  const Functions &Graph;
  const PendingWork &Known;
  const PendingOptions Options;
  DenseMap<const CallBase *, const llvm::Value *> LaunchStreams;
  /// Positions in reverse post-order, and the state at the start of each block.
  DenseMap<const BasicBlock *, unsigned> Order;
  std::vector<PendingState> Entering;
  std::map<unsigned, const BasicBlock *> Agenda;
  unsigned Current = 0;
  MapVector<std::pair<const Instruction *, const Function *>, Exposure>
      Exposures;
  PendingSummary Result;
};

} // namespace

PendingWork::PendingWork(const Module &Code, const Functions &Graph,
                         PendingOptions Options) {
  for (const Function &F : Code)
    Summaries[&F] = {};
  solveBottomUp(Code, Graph.table(), [&](const Function &F) {
    if (!hasOwnBody(F, Graph[F]))
      return false;
    PendingSummary New = BodySummarizer(F, Graph, *this, Options).run();
    PendingSummary &Old = Summaries[&F];
    bool Grown = Old.Return.join(New.Return);
    Grown |= Old.Unwind.join(New.Unwind);
    Grown |= std::exchange(Old.Exposed, New.Exposed) != New.Exposed;
    Grown |= std::exchange(Old.HoldsCandidates, New.HoldsCandidates) !=
             New.HoldsCandidates;
    Old.Exposures = std::move(New.Exposures);
    return Grown;
  });
}

} // namespace umguard
