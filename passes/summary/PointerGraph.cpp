#include "passes/summary/PointerGraph.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/ir/CxxAbi.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace umguard {

PointerGraph::PointerGraph(const DataLayout &Layout) : Layout(Layout) {
  Flow.addSource(unseen().Flow, Origins::Unseen);
}

bool PointerGraph::canHoldAddress(const Type &Type) {
  return Type.isPointerTy() || Type.isIntegerTy(64) || Type.isAggregateType();
}

Tracked PointerGraph::allocate(Origins Kind) {
  const Tracked New = fresh();
  Flow.addSource(New.Flow, Kind);
  return New;
}

void PointerGraph::assign(Tracked To, Tracked From) {
  Flow.addEdge(From.Flow, To.Flow);
  Classes.unify(To.Target, From.Target);
}

void PointerGraph::assign(Tracked To, Tracked From, const Type &Type) {
  if (Type.isIntegerTy(64))
    Flow.addEdge(From.Flow, To.Flow);
  else if (canHoldAddress(Type))
    assign(To, From);
}

Tracked PointerGraph::operator[](const llvm::Value *V) {
  // Null and numbers lead nowhere, so their uses have nothing in common.
  if (isa<ConstantData>(V))
    return fresh();
  if (Current != Reading::Shared && isa<Argument, Instruction>(V)) {
    const auto [Known, IsNew] = Open[Current].Values.try_emplace(V);
    return IsNew ? Known->second = fresh() : Known->second;
  }
  if (const auto Known = Values.find(V); Known != Values.end())
    return Known->second;
  const Tracked New = track(*V);
  return Values[V] = New;
}

Tracked PointerGraph::resultOf(const Function &F) {
  const auto [Known, IsNew] = Open[Current].Results.try_emplace(&F);
  return IsNew ? Known->second = fresh() : Known->second;
}

void PointerGraph::close(Reading R) {
  if (const auto Copy = Open.extract(R))
    for (const auto &[V, Register] : Copy.mapped().Values)
      Closed.push_back({V, R, Register.Flow});
}

const std::deque<PointerGraph::CopiedValue> &PointerGraph::copiedValues() {
  while (Open.upper_bound(Reading::Shared) != Open.end())
    close(Open.rbegin()->first);
  return Closed;
}

Tracked PointerGraph::track(const llvm::Value &V) {
  if (const auto *Alias = dyn_cast<GlobalAlias>(&V))
    return (*this)[Alias->getAliasee()];
  if (const auto *Variable = dyn_cast<GlobalVariable>(&V))
    return allocate(Variable->hasAttribute(attr::ManagedVariable)
                        ? Origins::Managed
                        : Origins::Pageable);
  if (const auto *Expression = dyn_cast<ConstantExpr>(&V)) {
    Tracked Base = (*this)[Expression->getOperand(0)];
    if (const auto *GEP = dyn_cast<GEPOperator>(Expression))
      Base.Target = isTypeData(*GEP->getPointerOperand()) ? virtualTable(*GEP)
                                                          : targetOfGep(*GEP);
    else if (Expression->isCast() &&
             !isa<ConstantData>(Expression->getOperand(0)))
      Classes.unify(Base.Target, BehindIntegers);
    return Base;
  }
  const Tracked New = fresh();
  if (const auto *F = dyn_cast<Function>(&V))
    Classes.addFunction(New.Target, *F);
  else if (const auto *Struct = dyn_cast<ConstantAggregate>(&V))
    initialize(New.Target, *Struct);
  return New;
}

/// A table of virtual functions is no array here: each entry is a member.
Place PointerGraph::virtualTable(const GEPOperator &AddressPoint) {
  const Place Table = Classes.create();
  const auto *Group =
      dyn_cast<GlobalVariable>(AddressPoint.getPointerOperand());
  if (!Group || !Group->hasInitializer() || AddressPoint.getNumIndices() != 3)
    return Table;
  const Constant *Entries = Group->getInitializer()->getAggregateElement(
      cast<Constant>(AddressPoint.getOperand(2)));
  const auto First =
      cast<ConstantInt>(AddressPoint.getOperand(3))->getZExtValue();
  for (unsigned Slot = 0;
       const Constant *Entry = Entries->getAggregateElement(First + Slot);
       ++Slot)
    // Each table gets its own place for the function. Sharing the function's
    // would merge the tables of all classes that inherit it.
    if (const auto *F =
            dyn_cast<Function>(Entry->stripPointerCastsAndAliases()))
      Classes.addFunction(Classes.pointee(Classes.member(
                              Table, Slot * Layout.getPointerSize())),
                          *F);
  return Table;
}

Place PointerGraph::shifted(Place P, std::int64_t Bytes) {
  const Place Part = Classes.member(P, Bytes);
  Classes.unify(Classes.member(Part, -Bytes), P);
  return Part;
}

Place PointerGraph::fieldOf(Place P, StructType &Struct, unsigned Index) {
  return Classes.member(
      P, static_cast<std::int64_t>(
             Layout.getStructLayout(&Struct)->getElementOffset(Index)));
}

Place PointerGraph::targetOfGep(const GEPOperator &GEP) {
  Place At = (*this)[GEP.getPointerOperand()].Target;
  APInt Bytes(64, 0);
  if (isVirtualEntry(GEP) && GEP.accumulateConstantOffset(Layout, Bytes))
    return Classes.member(At, Bytes.getSExtValue());
  if (GEP.getSourceElementType()->isIntegerTy(8) &&
      GEP.accumulateConstantOffset(Layout, Bytes))
    return shifted(At, Bytes.getSExtValue());
  for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step)
    if (StructType *Struct = Step.getStructTypeOrNull())
      At = fieldOf(At, *Struct,
                   cast<ConstantInt>(Step.getOperand())->getZExtValue());
  return At;
}

Place PointerGraph::memberOf(const llvm::Value &Aggregate,
                             ArrayRef<unsigned> Path) {
  Place At = (*this)[&Aggregate].Target;
  Type *Outer = Aggregate.getType();
  for (unsigned Index : Path) {
    if (auto *Struct = dyn_cast<StructType>(Outer))
      At = fieldOf(At, *Struct, Index);
    Outer = ExtractValueInst::getIndexedType(Outer, Index);
  }
  return At;
}

void PointerGraph::initialize(Place P, const Constant &Contents) {
  if (isa<ConstantData>(Contents))
    return;
  if (!isa<ConstantAggregate>(Contents))
    return assign(storedAt(P), (*this)[&Contents], *Contents.getType());
  auto *Struct = dyn_cast<StructType>(Contents.getType());
  for (unsigned I = 0; const Constant *Item = Contents.getAggregateElement(I);
       ++I)
    initialize(Struct ? fieldOf(P, *Struct, I) : P, *Item);
}

/// A copy constructor copies a run of members at once, starting at the first.
static const llvm::Value *copiedObject(const llvm::Value &Start,
                                       const MemTransferInst &Copy) {
  const auto *Member = dyn_cast<GEPOperator>(&Start);
  const auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  const bool Overruns =
      Member && Length && Member->getSourceElementType()->isStructTy() &&
      Member->getNumIndices() == 2 &&
      Length->getZExtValue() >
          Copy.getDataLayout().getTypeAllocSize(Member->getResultElementType());
  return Overruns ? Member->getPointerOperand() : nullptr;
}

void PointerGraph::copyBytes(const MemTransferInst &Copy) {
  Classes.unify((*this)[Copy.getRawDest()].Target,
                (*this)[Copy.getRawSource()].Target);
  const llvm::Value *To = copiedObject(*Copy.getRawDest(), Copy);
  const llvm::Value *From = copiedObject(*Copy.getRawSource(), Copy);
  if (To || From)
    Classes.unify((*this)[To ? To : Copy.getRawDest()].Target,
                  (*this)[From ? From : Copy.getRawSource()].Target);
}

void PointerGraph::copy(const Instruction &To, const llvm::Value &From) {
  if (canHoldAddress(*From.getType()) && !isa<ConstantData>(From))
    assign((*this)[&To], (*this)[&From], *From.getType());
}

void PointerGraph::transfer(const Instruction &By, const llvm::Value &V,
                            Place At, bool Stores) {
  if (!canHoldAddress(*V.getType()) || isa<ConstantData>(V))
    return;
  const Tracked Register = (*this)[&V];
  if (V.getType()->isAggregateType())
    return Classes.unify(Register.Target, At);
  const Tracked Memory = storedAt(At);
  const auto [To, From] =
      Stores ? std::pair(Memory, Register) : std::pair(Register, Memory);
  // `std::atomic<T *>` moves its pointer as an integer.
  if (isAtomicMember(*By.getFunction()))
    assign(To, From);
  else
    assign(To, From, *V.getType());
}

void PointerGraph::visitAllocaInst(AllocaInst &I) {
  Flow.addSource((*this)[&I].Flow, Origins::Pageable);
}

void PointerGraph::visitLoadInst(LoadInst &I) {
  const Place At = (*this)[I.getPointerOperand()].Target;
  // A table of virtual functions is the compiler's, wherever its object lies.
  if (isTableLookup(I))
    assign((*this)[&I],
           {allocate(Origins::Pageable).Flow, Classes.pointee(At)});
  else
    transfer(I, I, At, /*Stores=*/false);
}

void PointerGraph::visitStoreInst(StoreInst &I) {
  transfer(I, *I.getValueOperand(), (*this)[I.getPointerOperand()].Target,
           /*Stores=*/true);
}

void PointerGraph::visitAtomicRMWInst(AtomicRMWInst &I) {
  const Place At = (*this)[I.getPointerOperand()].Target;
  transfer(I, *I.getValOperand(), At, /*Stores=*/true);
  transfer(I, I, At, /*Stores=*/false);
}

void PointerGraph::visitAtomicCmpXchgInst(AtomicCmpXchgInst &I) {
  const Place At = (*this)[I.getPointerOperand()].Target;
  transfer(I, *I.getNewValOperand(), At, /*Stores=*/true);
  transfer(I, I, At, /*Stores=*/false);
}

void PointerGraph::visitGetElementPtrInst(GetElementPtrInst &I) {
  assign((*this)[&I], {(*this)[I.getPointerOperand()].Flow,
                       targetOfGep(cast<GEPOperator>(I))});
}

/// Whether `I` is `end - begin`, which is a length and no address.
static bool subtractsPointers(const User *I) {
  const auto *Difference = dyn_cast<BinaryOperator>(I);
  return Difference && Difference->getOpcode() == Instruction::Sub &&
         all_of(Difference->operands(), IsaPred<PtrToIntInst>);
}

/// Whether the address in `Number` may leave the expression that computes it.
static bool travels(const llvm::Value &Number) {
  return any_of(Number.users(), [](const User *Next) {
    if (isa<ICmpInst, IntToPtrInst, TruncInst>(Next) || subtractsPointers(Next))
      return false;
    return !isa<BinaryOperator>(Next) || travels(*Next);
  });
}

void PointerGraph::unifyWithAddresses(Place Target, const llvm::Value &Number) {
  if (const auto *Address = dyn_cast<PtrToIntOperator>(&Number)) {
    Classes.unify(Target, (*this)[Address->getPointerOperand()].Target);
  } else if (const auto *Sum = dyn_cast<BinaryOperator>(&Number)) {
    for (const llvm::Value *Operand : Sum->operands())
      unifyWithAddresses(Target, *Operand);
  } else if (!isa<ConstantData, ZExtInst, SExtInst>(Number)) {
    Classes.unify(Target, BehindIntegers);
  }
}

void PointerGraph::visitCastInst(CastInst &I) {
  const llvm::Value *From = I.getOperand(0);
  if (!isa<PtrToIntInst, IntToPtrInst>(I)) {
    if (I.getType()->isPointerTy())
      copy(I, *From);
    return;
  }
  if (isa<PtrToIntInst>(I) && all_of(I.users(), subtractsPointers))
    return;
  Flow.addEdge((*this)[From].Flow, (*this)[&I].Flow);
  if (isa<IntToPtrInst>(I))
    unifyWithAddresses((*this)[&I].Target, *From);
  else if (travels(I))
    Classes.unify((*this)[From].Target, BehindIntegers);
}

void PointerGraph::visitBinaryOperator(BinaryOperator &I) {
  for (const llvm::Value *Operand : I.operands())
    copy(I, *Operand);
}

void PointerGraph::visitPHINode(PHINode &I) {
  for (const llvm::Value *Incoming : I.incoming_values())
    copy(I, *Incoming);
}

void PointerGraph::visitSelectInst(SelectInst &I) {
  copy(I, *I.getTrueValue());
  copy(I, *I.getFalseValue());
}

void PointerGraph::visitExtractValueInst(ExtractValueInst &I) {
  transfer(I, I, memberOf(*I.getAggregateOperand(), I.getIndices()),
           /*Stores=*/false);
}

void PointerGraph::visitInsertValueInst(InsertValueInst &I) {
  copy(I, *I.getAggregateOperand());
  transfer(I, *I.getInsertedValueOperand(), memberOf(I, I.getIndices()),
           /*Stores=*/true);
}

void PointerGraph::visitLandingPadInst(LandingPadInst &I) {
  assign(storedAt((*this)[&I].Target), Exception);
}

void PointerGraph::visitReturnInst(ReturnInst &I) {
  if (const llvm::Value *Returned = I.getReturnValue();
      Returned && canHoldAddress(*Returned->getType()))
    assign(resultOf(*I.getFunction()), (*this)[Returned], *Returned->getType());
}

} // namespace umguard
