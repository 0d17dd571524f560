#include "passes/footprint/ThreadValues.h"

#include "passes/limits/Limits.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace llvm;

namespace umguard::footprint {
namespace {

constexpr unsigned AddressBits = 64;

unsigned bitsOf(const Value &V) {
  return V.getType()->isIntegerTy() ? V.getType()->getIntegerBitWidth()
                                    : AddressBits;
}

/// Gives a result the flags that follow from its two operands.
Numbers derive(ConstantRange Range, OffsetPattern Steps, const Numbers &A,
               const Numbers &B) {
  Numbers Result{std::move(Range), Steps};
  if (const APInt *Only = Result.Range.getSingleElement()) {
    Result.Steps = pattern(Only->trySExtValue().value_or(INT64_MAX), 0);
    return Result;
  }
  Result.ByData = (A.isExact() || A.ByData) && (B.isExact() || B.ByData);
  const bool PrefersB =
      !A.Widest ||
      (B.Widest && A.Range.getBitWidth() == B.Range.getBitWidth() &&
       A.Range.isSizeStrictlySmallerThan(B.Range));
  Result.Widest = PrefersB ? B.Widest : A.Widest;
  return Result;
}

/// One of the two, as `Choice` decides.
Numbers oneOf(const Numbers &A, const Numbers &B, Arrival Choice) {
  Numbers Result = derive(A.Range.unionWith(B.Range, ConstantRange::Signed),
                          either(A.Steps, B.Steps), A, B);
  Result.In = A.In == B.In ? A.In : std::nullopt;
  if (Choice.Is == Arrival::Unsure && (!Result.isExact() || A.In != B.In)) {
    Result.ByData = false;
    Result.Widest = Choice.Widest ? Choice.Widest : Result.Widest;
  }
  return Result;
}

Arrival arrivalIf(bool Always, bool Never, const Numbers &Test) {
  if (Never || Always)
    return {Never ? Arrival::None : Arrival::All};
  return {Test.ByData ? Arrival::ByData : Arrival::Unsure, Test.Widest};
}

} // namespace

Arrival both(Arrival A, Arrival B) {
  return B.Is < A.Is || (B.Is == A.Is && !A.Widest) ? B : A;
}

Numbers numbersIn(Interval Allowed, unsigned Bits) {
  const unsigned Usable = std::min(Bits, AddressBits);
  // A test is 0 or 1, and an unsigned argument may come without its sign.
  const bool Unsigned = Bits == 1 || Allowed.Low > maxIntN(Usable);
  if (!Unsigned || Bits == 1)
    Allowed = {
        std::max<std::int64_t>(Allowed.Low, Bits == 1 ? 0 : minIntN(Usable)),
        std::min<std::int64_t>(Allowed.High, Bits == 1 ? 1 : maxIntN(Usable))};
  if (Allowed.Low > Allowed.High)
    return {ConstantRange::getEmpty(Bits)};
  auto Number = [&](std::int64_t N) {
    return APInt(AddressBits, N, /*isSigned=*/true).sextOrTrunc(Bits);
  };
  if (Allowed.Low == Allowed.High)
    return {Number(Allowed.Low), pattern(Allowed.Low, 0)};
  return {Unsigned && Bits > 1
              ? ConstantRange::getFull(Bits)
              : ConstantRange::getNonEmpty(Number(Allowed.Low),
                                           Number(Allowed.High) + 1)};
}

Numbers combine(unsigned Opcode, const Numbers &A, const Numbers &B,
                unsigned NoWrap) {
  OffsetPattern Steps = AnyOffset;
  if (Opcode == Instruction::Add)
    Steps = A.Steps + B.Steps;
  else if (Opcode == Instruction::Sub)
    Steps = A.Steps - B.Steps;
  else if (Opcode == Instruction::Mul)
    Steps = A.Steps * B.Steps;
  else if (Opcode == Instruction::Shl && B.isExact() &&
           B.Range.getLower().ult(32))
    Steps = A.Steps * pattern(std::int64_t{1} << B.Steps.Offset, 0);
  const auto Operation = static_cast<Instruction::BinaryOps>(Opcode);
  return derive(NoWrap ? A.Range.overflowingBinaryOp(Operation, B.Range, NoWrap)
                       : A.Range.binaryOp(Operation, B.Range),
                Steps, A, B);
}

Numbers resized(Numbers Given, unsigned Bits, bool Signed) {
  // Bits that are lost or read otherwise keep only a step that is a power of 2.
  const bool KeepsValue = Bits >= Given.Range.getBitWidth() &&
                          (Signed || Given.Range.isAllNonNegative());
  const OffsetPattern Steps =
      KeepsValue ? Given.Steps
                 : pattern(Given.Steps.Offset,
                           std::gcd(Given.Steps.Stride, std::int64_t{256}));
  return derive(Signed ? Given.Range.sextOrTrunc(Bits)
                       : Given.Range.zextOrTrunc(Bits),
                Steps, Given, Given);
}

ThreadCode::ThreadCode(Function &Kernel, ArrayRef<Access> Accesses,
                       Indexing &Index, const Control &Flow)
    : Index(Index), Flow(Flow), PostDominators(Kernel) {
  for (const auto Sizes : {LaunchExpr::GridDim, LaunchExpr::BlockDim})
    for (int Axis = 0; Axis < 3; ++Axis)
      Inputs.push_back({Sizes, Axis, {}, {}});
  SmallVector<const Value *> Work;
  for (const Access &A : Accesses)
    Work.append({A.Address, A.Size});
  for (const BasicBlock &Block : Kernel)
    Work.push_back(Block.getTerminator());
  DenseSet<const Value *> Seen;
  while (!Work.empty()) {
    const Value *V = Work.pop_back_val();
    if (!V || isa<Constant>(V) || !Seen.insert(V).second)
      continue;
    const auto *I = dyn_cast<Instruction>(V);
    const std::optional<AccessPath> Path = Index.Pointers.launchValue(V);
    const bool Matters = V->getType()->isPointerTy()
                             ? any_of(V->users(), IsaPred<ICmpInst>)
                             : V->getType()->isIntegerTy();
    if (Path && Matters && bitsOf(*V) <= AddressBits) {
      InputOf[V] = Inputs.size();
      Inputs.push_back({LaunchExpr::Argument, (bitsOf(*V) + 7) / 8, *Path, {}});
    } else if (I && !isa<LoadInst>(I)) {
      append_range(Work, I->operand_values());
    }
  }
}

Numbers ThreadValues::unknown(const Value &V) const {
  Numbers Result{ConstantRange::getFull(bitsOf(V))};
  Result.ByData = Code.Flow.isLoaded(&V);
  if (const ArrayRef<Target> Targets = Code.Index.Pointers.targets(&V);
      V.getType()->isPointerTy() && Targets.size() == 1) {
    Result.In = Targets.front().In;
    Result.Steps = Targets.front().At;
  }
  return Result;
}

Numbers ThreadValues::coordinate(Coordinate Which, unsigned Bits) const {
  Numbers Result = numbersIn(Threads[Which], Bits);
  if (!Result.isExact())
    Result.Widest = Which;
  return Result;
}

Numbers ThreadValues::valueOf(const Value *V) {
  if (const auto It = Within.Phis.find(V); It != Within.Phis.end())
    return It->second;
  // While it is being worked out, a value that depends on itself is not known.
  const auto [It, New] = Values.try_emplace(V, unknown(*V));
  if (!New || Fuel == 0 || Depth > most(Limit::Dominators))
    return It->second;
  --Fuel;
  const SaveAndRestore<unsigned> Deeper(Depth, Depth + 1);
  Numbers Result = evaluate(*V);
  return Values.find(V)->second = std::move(Result);
}

Numbers ThreadValues::evaluate(const Value &V) {
  if (const auto *Phi = dyn_cast<PHINode>(&V);
      Phi && !Code.Index.Loops.isLoopHeader(Phi->getParent()))
    return merged(*Phi, [](const BasicBlock *) { return true; });
  if (const auto *Choice = dyn_cast<SelectInst>(&V);
      Choice && !Choice->getCondition()->getType()->isVectorTy())
    return select(*Choice);
  if (V.getType()->isPointerTy())
    return evaluatePointer(V);
  if (!V.getType()->isIntegerTy())
    return unknown(V);
  if (const auto *Number = dyn_cast<ConstantInt>(&V))
    return {Number->getValue(),
            pattern(Number->getValue().trySExtValue().value_or(INT64_MAX), 0)};
  if (const auto It = Code.InputOf.find(&V); It != Code.InputOf.end())
    return numbersIn(Inputs[It->second], bitsOf(V));
  if (const auto *Call = dyn_cast<CallBase>(&V))
    return evaluateCall(*Call);
  if (const auto *Test = dyn_cast<ICmpInst>(&V))
    return compare(*Test);
  if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(V))
    return resized(valueOf(cast<User>(V).getOperand(0)), bitsOf(V),
                   !isa<ZExtInst>(V));
  const auto *Operation = dyn_cast<BinaryOperator>(&V);
  if (!Operation)
    return unknown(V);
  const auto *Flags = dyn_cast<OverflowingBinaryOperator>(Operation);
  return combine(Operation->getOpcode(), valueOf(Operation->getOperand(0)),
                 valueOf(Operation->getOperand(1)),
                 Flags ? Flags->getNoWrapKind() : 0);
}

Numbers ThreadValues::evaluateCall(const CallBase &Call) {
  const auto [Register, Axis] = specialRegister(&Call).split('.');
  if (Register == "warpsize")
    return numbersIn({32, 32}, bitsOf(Call));
  if (Axis == "x" || Axis == "y" || Axis == "z") {
    const unsigned Which =
        (Register.ends_with("tid") ? 3 : 0) + Axis.front() - 'x';
    if (Register == "tid" || Register == "ctaid")
      return coordinate(Which, bitsOf(Call));
    if (Register == "ntid" || Register == "nctaid")
      return numbersIn(Inputs[Which], bitsOf(Call));
  }
  if (const std::optional<Extremum> E = asExtremum(&Call)) {
    const Numbers A = valueOf(E->A);
    const Numbers B = valueOf(E->B);
    const auto Least =
        E->IsUnsigned ? &ConstantRange::umin : &ConstantRange::smin;
    const auto Most =
        E->IsUnsigned ? &ConstantRange::umax : &ConstantRange::smax;
    return derive((A.Range.*(E->IsMin ? Least : Most))(B.Range),
                  either(A.Steps, B.Steps), A, B);
  }
  if (Call.getCalledOperand()->getName().ends_with("mul24"))
    return combine(Instruction::Mul, valueOf(Call.getArgOperand(0)),
                   valueOf(Call.getArgOperand(1)));
  return unknown(Call);
}

Numbers ThreadValues::evaluatePointer(const Value &V) {
  const PointsTo &Pointers = Code.Index.Pointers;
  auto Exactly = [&](const Target &T) {
    Numbers Result = numbersIn({T.At.Offset, T.At.Offset}, AddressBits);
    Result.In = T.In;
    return T.At.Stride ? unknown(V) : Result;
  };
  const ArrayRef<Target> Targets = Pointers.targets(&V);
  if (Targets.size() == 1 && Targets.front().At.Stride == 0)
    return Exactly(Targets.front());
  if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(&V))
    return valueOf(Cast->getPointerOperand());
  if (const auto *Gep = dyn_cast<GEPOperator>(&V)) {
    const GepOffset Parts =
        decompose(*Gep, Code.Index.Dominators.getRoot()->getDataLayout());
    const Numbers Base = valueOf(Gep->getPointerOperand());
    auto Number = [](std::int64_t N) { return numbersIn({N, N}, AddressBits); };
    Numbers Sum = combine(Instruction::Add, Base, Number(Parts.Constant));
    for (const auto &[Index, Scale] : Parts.Scaled)
      Sum =
          combine(Instruction::Add, Sum,
                  combine(Instruction::Mul,
                          resized(valueOf(Index), AddressBits), Number(Scale)));
    Sum.In = Base.In;
    return Sum;
  }
  // Along a list, each node leads to the next, and the last of those to any.
  const auto *Load = dyn_cast<LoadInst>(&V);
  if (const std::optional<RegionId> Holder =
          Load ? valueOf(Load->getPointerOperand()).In : std::nullopt) {
    SmallVector<const Target *, 2> Next, Any;
    for (const Target &T : Targets)
      if (Pointers.region(T.In).Parent == Holder)
        Next.push_back(&T);
      else if (Pointers.region(T.In).Is == Region::Unknown)
        Any.push_back(&T);
    if (const auto &Found = Next.empty() ? Any : Next; Found.size() == 1)
      return Exactly(*Found.front());
  }
  return unknown(V);
}

Numbers ThreadValues::compare(const ICmpInst &Test) {
  const Value *Left = Test.getOperand(0);
  Numbers A = valueOf(Left);
  Numbers B = valueOf(Test.getOperand(1));
  CmpInst::Predicate Relation = Test.getPredicate();
  if (isa<ConstantPointerNull>(Test.getOperand(1))) {
    const auto It = Code.InputOf.find(Left);
    const bool IsInput = It != Code.InputOf.end();
    A = numbersIn(IsInput ? Inputs[It->second] : Interval{0, 1}, AddressBits);
    A.ByData = !IsInput;
    B = numbersIn({}, AddressBits);
  } else if (Left->getType()->isPointerTy()) {
    if (!A.In || A.In != B.In)
      return unknown(Test);
    Relation = Test.getSignedPredicate();
  }
  const bool Always = A.Range.icmp(Relation, B.Range);
  const bool Never =
      A.Range.icmp(CmpInst::getInversePredicate(Relation), B.Range);
  if (Always && Never)
    return {ConstantRange::getEmpty(1)};
  return derive(numbersIn({Always, !Never}, 1).Range, AnyOffset, A, B);
}

Numbers ThreadValues::select(const SelectInst &Choice) {
  const Arrival First = holds(Choice.getCondition(), true);
  if (First.Is == Arrival::All || First.Is == Arrival::None)
    return valueOf(Choice.getOperand(First.Is == Arrival::All ? 1 : 2));
  return oneOf(valueOf(Choice.getTrueValue()), valueOf(Choice.getFalseValue()),
               First);
}

Numbers ThreadValues::merged(const PHINode &Phi,
                             function_ref<bool(const BasicBlock *)> Chosen) {
  std::optional<Numbers> Result;
  Arrival Choice;
  for (const Use &Incoming : Phi.incoming_values()) {
    const BasicBlock *From = Phi.getIncomingBlock(Incoming);
    if (!Chosen(From))
      continue;
    const Arrival Taken = along(From, Phi.getParent());
    if (Taken.Is == Arrival::None)
      continue;
    Choice = both(Choice, Taken);
    const Numbers One = valueOf(Incoming);
    Result = Result ? oneOf(*Result, One, Choice) : One;
  }
  return Result.value_or(Numbers{ConstantRange::getEmpty(bitsOf(Phi))});
}

Arrival ThreadValues::holds(const Value *Test, bool Outcome) {
  const Numbers Truth = valueOf(Test);
  return arrivalIf(Truth.isExact(), !Truth.Range.contains(APInt(1, Outcome)),
                   Truth);
}

Arrival ThreadValues::takes(const Instruction &Branch, const BasicBlock *To) {
  if (all_equal(successors(&Branch)))
    return {};
  if (const Value *Test = branchTest(*Branch.getParent()))
    return holds(Test, Branch.getSuccessor(0) == To);
  const auto *Switch = dyn_cast<SwitchInst>(&Branch);
  if (!Switch)
    return {Arrival::Unsure};
  const Numbers Test = valueOf(Switch->getCondition());
  bool Possible = false;
  bool Listed = false;
  for (const auto &Case : Switch->cases())
    if (Test.Range.contains(Case.getCaseValue()->getValue())) {
      Listed = true;
      Possible |= Case.getCaseSuccessor() == To;
    }
  Possible |= Switch->getDefaultDest() == To && !(Listed && Test.isExact());
  return arrivalIf(Test.isExact(), !Possible, Test);
}

/// The outermost loop that holds `From` but not `To`, and is not being
/// followed.
const Loop *ThreadValues::loopLeft(const BasicBlock *From,
                                   const BasicBlock *To) const {
  const Loop *Left = nullptr;
  for (const Loop *L = Code.Index.Loops.getLoopFor(From);
       L && !L->contains(To) && !Within.Running.contains(L);
       L = L->getParentLoop())
    Left = L;
  return Left;
}

Arrival ThreadValues::along(const BasicBlock *From, const BasicBlock *To) {
  // Such a loop is taken to end, by any of its exits.
  if (const Loop *Left = loopLeft(From, To))
    return both(at(Left->getHeader()), {Arrival::ByData});
  const Arrival Here = at(From);
  return Here.Is == Arrival::None
             ? Here
             : both(Here, takes(*From->getTerminator(), To));
}

Arrival ThreadValues::at(const BasicBlock *Block) {
  const auto [It, New] = Arrivals.try_emplace(Block, Arrival{Arrival::Unsure});
  if (!New || Fuel == 0 || Depth > most(Limit::Dominators))
    return It->second;
  --Fuel;
  const SaveAndRestore<unsigned> Deeper(Depth, Depth + 1);
  const Arrival Result = enter(Block);
  return Arrivals[Block] = Result;
}

Arrival ThreadValues::enter(const BasicBlock *Block) {
  const DominatorTree &Dominators = Code.Index.Dominators;
  if (Block->isEntryBlock()) {
    Arrival Exists;
    for (Coordinate Which = 0; Which < FirstLoopCoordinate; ++Which)
      if (Threads[Which].High >= Inputs[Which].Low)
        Exists = both(Exists,
                      {Arrival::Unsure, coordinate(Which, AddressBits).Widest});
    return Exists;
  }
  if (!Dominators.isReachableFromEntry(Block))
    return {Arrival::None};
  // Where all the branches from a block meet again, their tests do not matter.
  const LoopInfo &Loops = Code.Index.Loops;
  const BasicBlock *Above = Dominators.getNode(Block)->getIDom()->getBlock();
  if (const Loop *Left = loopLeft(Above, Block))
    Above = Left->getHeader();
  const Loop *Own = Loops.getLoopFor(Block);
  const Loop *Theirs = Loops.getLoopFor(Above);
  Arrival Result{Arrival::None};
  if (Code.PostDominators.dominates(Block, Above) &&
      (!Theirs || Theirs->contains(Block) || !Within.Running.contains(Theirs)))
    Result = at(Above);
  else
    for (const BasicBlock *From : predecessors(Block))
      if (!Dominators.dominates(Block, From))
        if (const Arrival One = along(From, Block);
            One.Is > Result.Is || (One.Is == Result.Is && !Result.Widest))
          Result = One;
  return Own && Own->getHeader() == Block
             ? both(Result, Within.Running.lookup(Own))
             : Result;
}

} // namespace umguard::footprint
