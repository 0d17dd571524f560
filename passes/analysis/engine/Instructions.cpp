// The instructions that do not change the flow of control.

#include "passes/analysis/domain/Floats.h"
#include "passes/analysis/domain/Integers.h"
#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/Frame.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/TypeInfo.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

namespace umguard {

using llvm::dyn_cast;
using llvm::Instruction;

namespace {

/// What the platform says of a member of `cudaDeviceProp`. That holds for any
/// copy of the struct, even one that a caller has filled in.
std::optional<bool> fixedProperty(const llvm::Value &Address,
                                  const Platform &On) {
  const auto *Member = dyn_cast<llvm::GetElementPtrInst>(&Address);
  const auto *Struct =
      Member ? dyn_cast<llvm::StructType>(Member->getSourceElementType())
             : nullptr;
  if (!Struct || !Struct->hasName() ||
      !Struct->getName().starts_with("struct.cudaDeviceProp"))
    return std::nullopt;
  // LLVM numbers the later values of a function that would share a name.
  const llvm::StringRef Name = Member->getName().rtrim(".0123456789");
  if (Name == "concurrentManagedAccess")
    return On.ConcurrentAccess;
  if (Name == "pageableMemoryAccess")
    return On.PageableAccess;
  return std::nullopt;
}

void announceLookup(Engine &E, State &S, const TableLookup &Lookup) {
  E.observers().announce(&Observer::onTableLookup, S, Lookup);
  if (E.values().holdsAddress(Lookup.Table))
    return;
  const llvm::Value *Holder = llvm::getLoadStorePointerOperand(Lookup.Operand);
  if (E.memory().memoryKind(S, Lookup.Object) == MemoryKind::Managed ||
      (Holder && !E.values().holdsAddress(Lookup.Object) &&
       E.functions().pointers().mustBeManaged(*Holder)))
    E.kernels().noteMissingTable();
}

} // namespace

std::int64_t Frame::sizeOf(llvm::Type *Type) const {
  return static_cast<std::int64_t>(
      E.memory().layout().getTypeStoreSize(Type).getKnownMinValue());
}

Value Frame::get(const Path &P, const llvm::Value *V) {
  if (const auto *Constant = dyn_cast<llvm::Constant>(V))
    return E.threads().currentId()
               ? E.threads().localInstance(
                     E.memory().valueOf(*Constant, P.S.Path))
               : E.memory().valueOf(*Constant, P.S.Path);
  auto Register = Body.Registers.find(V);
  return Register == Body.Registers.end() ? Value()
                                          : P.Registers.get(Register->second);
}

void Frame::set(Path &P, const llvm::Value *V, const Value &New) {
  if (!V->use_empty())
    P.Registers.edit(Body.Registers.lookup(V)) = New;
}

Value Frame::local(const llvm::Value &Variable) {
  const ObjectId Id =
      E.memory().name(Digest(&Variable, Depth),
                      {.Kind = ObjectKind::Stack, .Declaration = &Variable});
  if (!llvm::isa<llvm::AllocaInst>(Variable) ||
      llvm::cast<llvm::AllocaInst>(Variable).isStaticAlloca() ||
      !llvm::is_contained(Locals, Id))
    Locals.push_back(Id);
  return Value::address(Id);
}

Value Frame::address(const Path &P, const llvm::GEPOperator &GEP) {
  Arithmetic Math(E.values(), P.S.Path);
  Value Distance = Value::constant(0);
  for (auto Step = llvm::gep_type_begin(GEP); Step != llvm::gep_type_end(GEP);
       ++Step) {
    const Value Index = get(P, Step.getOperand());
    if (llvm::StructType *Struct = Step.getStructTypeOrNull()) {
      const std::uint64_t Offset =
          E.memory().layout().getStructLayout(Struct)->getElementOffset(
              Index.Offset);
      Distance = Math.add(Distance, static_cast<std::int64_t>(Offset));
    } else if (!Index.isNull()) {
      const std::uint64_t Stride =
          Step.getSequentialElementStride(E.memory().layout());
      Distance = Math.add(
          Distance,
          Math.multiply(Index,
                        Value::constant(static_cast<std::int64_t>(Stride))));
    }
  }
  Value Base = get(P, GEP.getPointerOperand());
  if (const OwnClass Class = classAccessedBy(llvm::cast<Instruction>(GEP)))
    Base = E.handed().identify(P.S, Class, Base);
  if (Distance.isConstant() ||
      llvm::none_of(E.values().alternatives(Base), std::mem_fn(&Value::isNull)))
    return Math.add(Base, Distance);
  // The only valid index into an empty array is 0.
  return Math.map(Base, [&](const Value &One) {
    return One.isNull() ? One : Math.add(One, Distance);
  });
}

/// Whether the number is loaded only to be stepped, as in `++count`.
static bool isCounted(const Instruction &Load) {
  return llvm::all_of(Load.users(), [](const llvm::User *Step) {
    return llvm::isa<llvm::BinaryOperator>(Step) &&
           llvm::all_of(Step->users(), llvm::IsaPred<llvm::StoreInst>);
  });
}

/// Whether an instruction that writes a number adds to what was there.
static Post::Kind kindOfWrite(const Instruction &Write) {
  if (const auto *Update = dyn_cast<llvm::AtomicRMWInst>(&Write))
    return Update->getOperation() == llvm::AtomicRMWInst::Add ||
                   Update->getOperation() == llvm::AtomicRMWInst::Sub
               ? Post::Counts
               : Post::Sets;
  const auto *Sum = dyn_cast<llvm::BinaryOperator>(Write.getOperand(0));
  return Sum &&
                 (Sum->getOpcode() == Instruction::Add ||
                  Sum->getOpcode() == Instruction::Sub) &&
                 llvm::isa<llvm::LoadInst>(Sum->getOperand(0))
             ? Post::Counts
             : Post::Sets;
}

Value Frame::load(Path &P, const Instruction &I) {
  const auto &Load = llvm::cast<llvm::LoadInst>(I);
  const Value Pointer = get(P, Load.getPointerOperand());
  const std::int64_t Size = sizeOf(I.getType());
  E.accesses().announce(P.S, {.Pointer = Pointer,
                              .Size = Value::constant(Size),
                              .Atomic = !Load.isSimple(),
                              .Operand = Load.getPointerOperand()});
  const Value Loaded = E.memory().load(P.S, Pointer, Size);
  if (isTableLookup(I))
    announceLookup(E, P.S, {Pointer, Loaded, Load.getPointerOperand()});
  if (!Loaded.isConstant())
    if (const auto Fixed =
            fixedProperty(*Load.getPointerOperand(), E.platform()))
      return Value::constant(*Fixed);
  // A loop that waits for the number ends only once it has changed.
  if (!P.S.Now->Locks.empty() && I.getType()->isIntegerTy() && isUserCode(F) &&
      !isSignal(I) && !E.synchronizer().polledFlags() && !isCounted(I)) {
    E.sharedFlags().noteAccess(P.S, Pointer, /*Stores=*/false);
    if (E.options().Unsettled.contains(&I) && E.threads().hasCompany(P.S))
      return E.values().forgotten(Digest(E.values().freshSymbol()));
  }
  if (I.getType()->isIntegerTy() && !isSignal(I) && P.S.Now->Locks.empty() &&
      Pointer.isAddress() && !E.values().holdsAddress(Loaded) &&
      (E.sharedFlags().awaitsHostFunction(P.S, Pointer) ||
       (Loaded.isConstant() && E.memory().info(Pointer.Base).IsSharedMapping)))
    return E.values().forgotten(Digest(E.values().freshSymbol()));
  // Another thread, or a kernel, may change a flag at any time.
  const bool Changeable =
      isSignal(I) && !E.values().holdsAddress(Loaded) &&
      (Load.isVolatile() || has(E.functions().anywhere(), Traits::Concurrent));
  const Value Result =
      Loaded.defined() && !Changeable ? Loaded : E.values().unknown();
  E.synchronizer().noteLoad(P.S, Pointer, Result, Changeable);
  return noteSource(I, Pointer, Result);
}

/// Tells a loop that waits for another thread which values of a flag end it.
void Frame::noteFlagTest(const Path &P, const llvm::Value &Operand,
                         unsigned Predicate, const Value &Bound) {
  const auto *Load = dyn_cast<llvm::LoadInst>(&Operand);
  if (!E.synchronizer().polledFlags() || !Load || !Bound.isConstant())
    return;
  const Value Flag = get(P, Load->getPointerOperand());
  const auto Test = static_cast<llvm::CmpInst::Predicate>(Predicate);
  if (llvm::ICmpInst::isEquality(Test))
    return E.synchronizer().noteTest(Flag, Range::exactly(Bound.Offset),
                                     Range().without(Bound.Offset));
  const bool BoundIsAbove =
      llvm::ICmpInst::isLT(Test) || llvm::ICmpInst::isGE(Test);
  const std::int64_t Above = wrappingAdd(Bound.Offset, 1, !BoundIsAbove);
  E.synchronizer().noteTest(Flag, {Range::Min, wrappingAdd(Above, -1, 1)},
                            {Above, Range::Max});
}

Value Frame::noteSource(const Instruction &I, const Value &Pointer,
                        const Value &Loaded) {
  Memory &Mem = E.memory();
  const ObjectInfo &Source = Mem.info(Pointer.isAddress() ? Pointer.Base : 0);
  const bool IsPointer = I.getType()->isPointerTy();
  if (Loaded.Symbol && (IsPointer ? Source.HasUnseenWrites
                                  : I.getType()->isIntegerTy() &&
                                        Source.Kind == ObjectKind::Managed))
    E.values().noteSource(Loaded.Symbol, Pointer.Base);
  // A string's characters are pageable, and so is what `argv` leads to.
  if (IsPointer && !Loaded.Base &&
      (Source.IsPageable || Mem.leadsToPageable(Pointer) ||
       E.functions().pointers().loadsCharacters(I)))
    Mem.markPageable(Loaded);
  return Loaded;
}

Value Frame::atomicUpdate(Path &P, const Instruction &I) {
  const Value Pointer = get(P, I.getOperand(0));
  const Value Operand = get(P, I.getOperand(1));
  const std::int64_t Size = sizeOf(I.getOperand(1)->getType());
  E.accesses().announce(P.S, {.Pointer = Pointer,
                              .Size = Value::constant(Size),
                              .Writes = true,
                              .Atomic = true,
                              .Operand = I.getOperand(0)});
  Value Old = E.memory().load(P.S, Pointer, Size);
  if (!Old.defined())
    Old = E.values().unknown();
  Arithmetic Math(E.values(), P.S.Path);
  const auto *Update = dyn_cast<llvm::AtomicRMWInst>(&I);
  if (!Update) {
    const Value Equal = Math.compare(llvm::CmpInst::ICMP_EQ, Old, Operand);
    E.memory().store(P.S, Pointer,
                     Math.select(Equal, get(P, I.getOperand(2)), Old), Size);
    return E.values().pack({{0, Size, Old}, {Size, 1, Equal}});
  }
  Value New = E.values().unknown();
  if (Update->getOperation() == llvm::AtomicRMWInst::Xchg)
    New = Operand;
  else if (Update->getOperation() == llvm::AtomicRMWInst::Add)
    New = Math.binary(Instruction::Add, Old, Operand, 8 * Size);
  else if (Update->getOperation() == llvm::AtomicRMWInst::Sub)
    New = Math.binary(Instruction::Sub, Old, Operand, 8 * Size);
  E.memory().store(P.S, Pointer, New, Size);
  return noteSource(I, Pointer, Old);
}

/// The library keeps its own sizes in bounds, and a loop its counter.
bool Frame::mayOverflow(const Value &V) const {
  const Enclosing &Around = E.stack().enclosing();
  return isUserCode(F) && !E.values().isForgotten(V) &&
         !(Around.InLoopSummary &&
           E.values().variesSince(V, Around.SummaryBegan));
}

Value Frame::noteInteger(const Path &P, const Instruction &I,
                         const Value &Result) {
  if (Result.Is == Value::Affine && Result.Symbol && !Result.Base &&
      mayOverflow(Result))
    E.overflows().noteResult(P.S.Path, I, get(P, I.getOperand(0)),
                             I.isCast() ? Value() : get(P, I.getOperand(1)),
                             Result);
  return Result;
}

Value Frame::cast(const Path &P, const Instruction &I) {
  const Value Operand = get(P, I.getOperand(0));
  llvm::Type *From = I.getOperand(0)->getType();
  if (I.getType()->isIntegerTy(1))
    noteFlagTest(P, *I.getOperand(0), llvm::CmpInst::ICMP_NE,
                 Value::constant(0));
  if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(I) &&
      From->isIntegerTy())
    return noteInteger(P, I,
                       Arithmetic(E.values(), P.S.Path)
                           .resize(Operand, From->getIntegerBitWidth(),
                                   I.getType()->getIntegerBitWidth(),
                                   llvm::isa<llvm::SExtInst>(I)));
  if (!From->isFPOrFPVectorTy() && !I.getType()->isFPOrFPVectorTy())
    return Operand;
  return Floats(E.values(), *From).cast(I.getOpcode(), Operand, *I.getType());
}

/// The variable of the loop that `V` is, or is one step or cast away from.
static const llvm::PHINode *counterOf(const llvm::Loop &Around,
                                      const llvm::Value &V) {
  if (const auto *Step = dyn_cast<Instruction>(&V);
      Step &&
      (Step->isCast() ||
       (Step->isBinaryOp() && llvm::isa<llvm::Constant>(Step->getOperand(1)))))
    return counterOf(Around, *Step->getOperand(0));
  const auto *Variable = dyn_cast<llvm::PHINode>(&V);
  return Variable && Variable->getParent() == Around.getHeader() ? Variable
                                                                 : nullptr;
}

/// The outcome of a loop's own test. A counter stays within its bound, so of
/// those two only the bound can wrap. Undefined for any other test, and for a
/// counter that may itself have wrapped on its way into the loop.
Value Frame::compareCounter(const Path &P, const llvm::ICmpInst &Test, Value A,
                            Value B) {
  const llvm::BasicBlock *Block = Test.getParent();
  const llvm::Loop *Around = Body.Loops.getLoopFor(Block);
  if (!Around || !Around->isLoopExiting(Block) ||
      (Around->getHeader() != Block && !Around->isLoopLatch(Block)))
    return {};
  const llvm::PHINode *Left = counterOf(*Around, *Test.getOperand(0));
  const llvm::PHINode *Variable =
      Left ? Left : counterOf(*Around, *Test.getOperand(1));
  const auto [Counter, Bound] =
      Left || !Variable ? std::tie(A, B) : std::tie(B, A);
  const llvm::BasicBlock *Before = Around->getLoopPredecessor();
  if (Counter.isNull() ||
      (Bound.isConstant() && Variable && Before &&
       Counter == get(P, Variable->getIncomingValueForBlock(Before))))
    return {};
  if (mayOverflow(Bound))
    Bound = E.overflows().asBound(Test, Bound);
  return Arithmetic(E.values(), P.S.Path)
      .compareExactly(Test.getPredicate(), A, B,
                      Test.getOperand(0)->getType()->getIntegerBitWidth());
}

Value Frame::compare(const Path &P, const Instruction &I) {
  const Value A = get(P, I.getOperand(0));
  const Value B = get(P, I.getOperand(1));
  const llvm::CmpInst::Predicate Test =
      llvm::cast<llvm::CmpInst>(I).getPredicate();
  E.loopHints().Distance.reset();
  const llvm::Type &Type = *I.getOperand(0)->getType();
  E.loopHints().ComparedPointers = Type.isPointerTy();
  if (llvm::isa<llvm::FCmpInst>(I))
    return Floats(E.values(), Type).compare(Test, A, B);
  noteFlagTest(P, *I.getOperand(0), Test, B);
  if (E.synchronizer().polledFlags() && Type.isIntegerTy() && isUserCode(F)) {
    Arithmetic Math(E.values(), P.S.Path);
    const std::int64_t Size = sizeOf(I.getOperand(0)->getType());
    E.synchronizer().noteCountTest(P.S, A, Size, [&](const Value &Count) {
      return Math.compare(Test, Count, B);
    });
    E.synchronizer().noteCountTest(P.S, B, Size, [&](const Value &Count) {
      return Math.compare(Test, A, Count);
    });
  }
  if (A.Is == Value::Affine && B.Is == Value::Affine && A.Base == B.Base &&
      A.Symbol == B.Symbol && A.Scale == B.Scale)
    E.loopHints().Distance =
        static_cast<std::uint64_t>(std::max(A.Offset, B.Offset)) -
        static_cast<std::uint64_t>(std::min(A.Offset, B.Offset));
  // The library's containers compare only sizes, and very many of them.
  Arithmetic Math(E.values(), P.S.Path);
  if (!Type.isIntegerTy() || !(A.Symbol || B.Symbol) || !isUserCode(F))
    return Math.compare(Test, A, B);
  const auto &Comparison = llvm::cast<llvm::ICmpInst>(I);
  const unsigned Bits = Type.getIntegerBitWidth();
  if (const Value Stays = compareCounter(P, Comparison, A, B); Stays.defined())
    return Stays;
  const Value Ordinary = Math.compareExactly(Test, A, B, Bits);
  return mayOverflow(A) && mayOverflow(B)
             ? E.overflows().outcome(Comparison, A, B, Ordinary)
             : Ordinary;
}

Value Frame::aggregate(const Path &P, const Instruction &I) {
  const auto *Insert = dyn_cast<llvm::InsertValueInst>(&I);
  llvm::Type *Type = I.getOperand(0)->getType();
  const std::int64_t Whole = sizeOf(Type);
  std::uint64_t Offset = 0;
  for (unsigned Index :
       Insert ? Insert->getIndices()
              : llvm::cast<llvm::ExtractValueInst>(I).getIndices()) {
    auto *Struct = dyn_cast<llvm::StructType>(Type);
    Type = llvm::ExtractValueInst::getIndexedType(Type, Index);
    Offset +=
        Struct ? E.memory().layout().getStructLayout(Struct)->getElementOffset(
                     Index)
               : E.memory().layout().getTypeAllocSize(Type) * Index;
  }
  const auto At = static_cast<std::int64_t>(Offset);
  Contents Bytes;
  Bytes.write(E.values(), 0, Whole, get(P, I.getOperand(0)));
  if (!Insert)
    return Bytes.read(E.values(), P.S.Path, At, sizeOf(Type));
  Bytes.write(E.values(), At, sizeOf(Type), get(P, I.getOperand(1)));
  return E.values().pack(Bytes.Cells);
}

/// A type's identifier is the address of its information, as for the intrinsic
/// that the handlers compare it with.
Value Frame::land(const Path &P, const llvm::LandingPadInst &Pad) {
  const Value Thrown = E.memory().load(P.S, E.memory().slot(Slot::Exception));
  const Value Selector =
      Arithmetic(E.values(), P.S.Path).map(Thrown, [&](const Value &Exception) {
        const llvm::Value *Type = E.memory().info(Exception.Base).Declaration;
        for (unsigned I = 0; Type && I < Pad.getNumClauses(); ++I)
          if (Pad.isCatch(I) && derivesFrom(Type, Pad.getClause(I)))
            return get(P, Pad.getClause(I));
        return Value::constant(0);
      });
  return E.values().pack(
      {{0, PointerSize, Thrown}, {PointerSize, 4, Selector}});
}

Value Frame::evaluate(Path &P, const Instruction &I) {
  auto Operand = [&](unsigned Index) { return get(P, I.getOperand(Index)); };
  if (I.mayWriteToMemory() && !llvm::isa<llvm::LoadInst>(I) && isSignal(I))
    E.synchronizer().sendFlag(
        P.S, Operand(llvm::isa<llvm::StoreInst>(I) ? 1 : 0),
        llvm::isa<llvm::StoreInst>(I) ? Operand(0) : Value(), kindOfWrite(I));
  if (I.isCast())
    return cast(P, I);
  if (I.getOpcode() == Instruction::URem || I.getOpcode() == Instruction::SRem)
    if (const Value Modulus = Operand(1);
        Modulus.isConstant() && Modulus.Offset > 0 &&
        Modulus.Offset <= most(Limit::RingSize))
      E.loopHints().Period =
          std::max<std::uint64_t>(E.loopHints().Period, Modulus.Offset);
  if ((I.getOpcode() == Instruction::URem ||
       I.getOpcode() == Instruction::SRem ||
       I.getOpcode() == Instruction::And) &&
      Operand(0).isConstant() &&
      llvm::any_of(I.users(), llvm::IsaPred<llvm::ICmpInst>))
    E.loopHints().TestsRemainder = true;
  // No run gets past a division by 0.
  if (I.isIntDivRem() && Operand(1).Symbol &&
      !P.S.Path.truth(Operand(1)).has_value())
    std::ignore = P.S.Path.assumeTruth(Operand(1), true);
  if (I.isBinaryOp() && I.getType()->isIntegerTy())
    return noteInteger(P, I,
                       Arithmetic(E.values(), P.S.Path)
                           .binary(I.getOpcode(), Operand(0), Operand(1),
                                   I.getType()->getIntegerBitWidth()));
  if ((I.isBinaryOp() || I.isUnaryOp()) && I.getType()->isFloatingPointTy())
    return Floats(E.values(), *I.getType())
        .arithmetic(I.getOpcode(), Operand(0),
                    I.isBinaryOp() ? Operand(1) : Value());
  switch (I.getOpcode()) {
  case Instruction::Alloca:
    return local(I);
  case Instruction::GetElementPtr:
    return address(P, llvm::cast<llvm::GEPOperator>(I));
  case Instruction::Load:
    return load(P, I);
  case Instruction::Store: {
    const Value Stored = Operand(0);
    const Value Pointer = Operand(1);
    const std::int64_t Size = sizeOf(I.getOperand(0)->getType());
    E.accesses().announce(P.S,
                          {.Pointer = Pointer,
                           .Size = Value::constant(Size),
                           .Reads = false,
                           .Writes = true,
                           .Atomic = !llvm::cast<llvm::StoreInst>(I).isSimple(),
                           .Operand = I.getOperand(1)});
    // Stepping an iterator does not count as building a structure.
    if (E.values().holdsAddress(Stored) && Pointer.isAddress() &&
        (Pointer.Offset != 0 ||
         E.memory().kind(Pointer.Base) != ObjectKind::Stack))
      ++E.tally().PointerStores;
    // A library only moves the elements of a table, as in sorting it.
    if (E.values().holdsAddress(Stored) && isUserCode(*I.getFunction()))
      E.memory().noteRepeats(Pointer, Stored);
    if (E.handed().hidesManagedMemory(Pointer, Stored))
      E.gaps().add(
          GapKind::Unmodelled,
          "managed memory is stored at a computed offset in the caller's "
          "memory, and is not followed from there");
    // No other thread waits for a library's own variable.
    if (!P.S.Now->Locks.empty() && !isSignal(I) &&
        !(isSystem(F) &&
          llvm::isa<llvm::AllocaInst>(I.getOperand(1)->stripInBoundsOffsets())))
      E.synchronizer().noteStore(P.S, Pointer, Stored, kindOfWrite(I));
    if (!P.S.Now->Locks.empty() && isUserCode(F))
      E.sharedFlags().noteAccess(P.S, Pointer, /*Stores=*/true);
    if (E.stack().enclosing().HostFunction)
      E.sharedFlags().noteStoreByHostFunction(Pointer);
    E.memory().store(P.S, Pointer, Stored, Size);
    return {};
  }
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
    return atomicUpdate(P, I);
  case Instruction::ICmp:
  case Instruction::FCmp:
    return compare(P, I);
  case Instruction::Select:
    return Arithmetic(E.values(), P.S.Path)
        .select(Operand(0), Operand(1), Operand(2));
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
    return aggregate(P, I);
  case Instruction::LandingPad:
    return land(P, llvm::cast<llvm::LandingPadInst>(I));
  case Instruction::Freeze:
    return Operand(0);
  default:
    return E.values().unknown();
  }
}

} // namespace umguard
