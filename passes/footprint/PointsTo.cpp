#include "passes/footprint/PointsTo.h"

#include "passes/footprint/Flatten.h"
#include "passes/ir/CxxAbi.h"
#include "passes/limits/Limits.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace umguard::footprint {
namespace {

constexpr unsigned SharedAddressSpace = 3;
constexpr std::int64_t PointerSize = 8;

std::int64_t sizeOf(const Access &A) {
  const auto *Size = dyn_cast_or_null<ConstantInt>(A.Size);
  return Size ? static_cast<std::int64_t>(Size->getLimitedValue(MaxOffset))
              : MaxOffset;
}

bool canHoldPointer(const Type *T) {
  T = T->getScalarType();
  if (T->isAggregateType())
    return any_of(T->subtypes(), canHoldPointer);
  return T->isPointerTy() ||
         (T->isIntegerTy() && T->getIntegerBitWidth() >= PointerSize * 8);
}

bool anyCertain(ArrayRef<Target> Set) {
  return any_of(Set, [](const Target &T) { return T.Certain; });
}

AccessPath extend(AccessPath Path, OffsetPattern At) {
  Path.Steps.push_back(At.Stride ? std::nullopt : std::optional(At.Offset));
  if (At.Stride)
    Path.Elements.push_back(At);
  return Path;
}

} // namespace

GepOffset decompose(const GEPOperator &Gep, const DataLayout &DL) {
  GepOffset Result;
  for (auto It = gep_type_begin(Gep); It != gep_type_end(Gep); ++It) {
    const auto *Index = dyn_cast<ConstantInt>(It.getOperand());
    if (StructType *Struct = It.getStructTypeOrNull()) {
      Result.Constant += static_cast<std::int64_t>(
          DL.getStructLayout(Struct)->getElementOffset(Index->getZExtValue()));
      continue;
    }
    const auto Scale =
        static_cast<std::int64_t>(It.getSequentialElementStride(DL));
    if (Index && Index->getValue().isSignedIntN(24) && Scale < INT32_MAX)
      Result.Constant += Index->getSExtValue() * Scale;
    else
      Result.Scaled.emplace_back(It.getOperand(), Scale);
  }
  return Result;
}

PointsTo::PointsTo(const Function &Kernel, ArrayRef<Access> Accesses)
    : DL(Kernel.getDataLayout()), Regions(1) {
  for (const Access &A : Accesses)
    AccessesOf[A.At].push_back(&A);
  seedParameters(Kernel);
  std::vector<const Instruction *> Order;
  for (const BasicBlock *Block :
       ReversePostOrderTraversal<const Function *>(&Kernel))
    for (const Instruction &I : *Block) {
      Order.push_back(&I);
      for (const Value *Operand : I.operands())
        if (const auto *C = dyn_cast<Constant>(Operand))
          seed(*C);
      const auto *Call = dyn_cast<CallBase>(&I);
      if (isa<AllocaInst>(I) ||
          (Call && Call->getCalledFunction() &&
           returnsPrivateMemory(*Call->getCalledFunction())))
        join(&I, {addRegion({Region::Private})});
    }
  do
    solve(Order);
  while (Converged && distrustForgedPointers(Order));
}

ArrayRef<Target> PointsTo::targets(const Value *V) const {
  const auto It = Values.find(V);
  return It == Values.end() ? ArrayRef<Target>() : ArrayRef(It->second);
}

RegionId PointsTo::addRegion(Region New) {
  Regions.push_back(std::move(New));
  return Regions.size() - 1;
}

RegionId PointsTo::pointee(RegionId Holder, OffsetPattern At) {
  if (Regions[Holder].Path.Steps.size() >= most(Limit::KernelPathLength))
    return Anywhere;
  // A pattern may leave room for just one element.
  if (Regions[Holder].Size != 0 &&
      At.Offset + At.Stride + PointerSize > Regions[Holder].Size)
    At.Stride = 0;
  const auto [It, New] = Pointees.try_emplace({Holder, At});
  if (New)
    It->second =
        addRegion({Region::External, extend(Regions[Holder].Path, At), Holder});
  return It->second;
}

void PointsTo::seedParameters(const Function &Kernel) {
  for (const Argument &Parameter : Kernel.args()) {
    AccessPath Root;
    Root.Parameter = Parameter.getArgNo();
    const RegionId Bytes = addRegion({Region::Parameter, Root});
    const Type *T = Parameter.getType();
    if (Parameter.hasByValAttr()) {
      Regions[Bytes].Size = static_cast<std::int64_t>(
          DL.getTypeAllocSize(Parameter.getParamByValType()));
      join(&Parameter, {Bytes});
    } else if (canHoldPointer(T)) {
      join(&Parameter, {pointee(Bytes, {}), {}, T->isPointerTy()});
    }
  }
}

void PointsTo::seed(const Constant &C) {
  if (isa<ConstantData, Function>(C) || !Values.try_emplace(&C).second)
    return;
  const auto *Variable = dyn_cast<GlobalVariable>(&C);
  if (!Variable) {
    for (const Value *Operand : C.operands())
      if (const auto *Part = dyn_cast<Constant>(Operand))
        seed(*Part);
    transfer(C);
  } else if (Variable->getAddressSpace() == SharedAddressSpace) {
    // All `extern __shared__` arrays begin at one address.
    if (Variable->isDeclaration() && !DynamicShared)
      DynamicShared = addRegion({Region::Private});
    join(&C, {Variable->isDeclaration() ? DynamicShared.value_or(Anywhere)
                                        : addRegion({Region::Private})});
  } else if (isVirtualTable(*Variable)) {
    join(&C, {addRegion({.Is = Region::Literal, .IsTable = true})});
  } else if (Variable->isConstant() && Variable->hasDefinitiveInitializer()) {
    join(&C, {addRegion({Region::Literal})});
  } else {
    AccessPath Root;
    Root.Variable = Variable->getName();
    const RegionId Id = addRegion({Region::External, Root});
    join(&C, {Id});
    if (Variable->hasInitializer()) {
      Initializers[Id] = Variable->getInitializer();
      seed(*Variable->getInitializer());
    }
  }
}

void PointsTo::solve(ArrayRef<const Instruction *> Order) {
  do {
    Changed = false;
    for (const Instruction *I : Order) {
      if (++Work > most(Limit::KernelPointerWork)) {
        Converged = false;
        return;
      }
      transfer(*I);
    }
  } while (Changed);
}

/// A pointer made from an integer of no known origin may lead anywhere.
bool PointsTo::distrustForgedPointers(ArrayRef<const Instruction *> Order) {
  Changed = false;
  for (const Instruction *I : Order)
    if (isa<IntToPtrInst>(I) && targets(I).empty()) {
      const bool Shared =
          I->getType()->getPointerAddressSpace() == SharedAddressSpace;
      join(I, {Shared ? addRegion({Region::Private}) : Anywhere, AnyOffset});
    }
  return Changed;
}

void PointsTo::join(const Value *V, Target New) {
  ++Work;
  Targets &Set = Values[V];
  auto Find = [&] {
    return find_if(Set, [&](const Target &T) { return T.In == New.In; });
  };
  if (Set.size() >= most(Limit::KernelTargets) && Find() == Set.end())
    New.In = Anywhere;
  New.Certain |= V->getType()->isPointerTy();
  Target *Old = Find();
  if (Old == Set.end()) {
    Set.push_back(New);
    Changed = true;
    return;
  }
  const Target Both{New.In, either(Old->At, New.At),
                    Old->Certain || New.Certain};
  Changed |= Both != *Old;
  *Old = Both;
}

void PointsTo::transfer(const Value &V) {
  auto Forward = [&](const Value *From, OffsetPattern Shift) {
    for (const Target &T : Targets(targets(From)))
      join(&V, {T.In, T.At + Shift, T.Certain});
  };
  if (const auto It = AccessesOf.find(&V); It != AccessesOf.end()) {
    for (const Access *A : It->second) {
      if (A->Reads && canHoldPointer(V.getType()))
        for (const Target &T : Targets(targets(A->Address)))
          load(*A->At, {T.In, A->Size ? T.At : AnyOffset}, sizeOf(*A), 0);
      if (A->Writes)
        recordWrite(*A);
    }
  } else if (const auto *Gep = dyn_cast<GEPOperator>(&V)) {
    const GepOffset Parts = decompose(*Gep, DL);
    OffsetPattern Shift = pattern(Parts.Constant, 0);
    for (const auto &[Index, Scale] : Parts.Scaled)
      Shift = Shift + pattern(0, Scale);
    Forward(Gep->getPointerOperand(), Shift);
  } else if (const auto *Choice = dyn_cast<SelectInst>(&V)) {
    Forward(Choice->getTrueValue(), {});
    Forward(Choice->getFalseValue(), {});
  } else if (isa<Constant, PHINode, CastInst, FreezeInst, InsertValueInst,
                 ExtractValueInst>(V)) {
    for (const Value *Operand : cast<User>(V).operands())
      Forward(Operand, {});
  } else if (!isa<CmpInst, AllocaInst>(V) && !V.getType()->isVoidTy()) {
    transferArithmetic(cast<Instruction>(V));
  }
}

/// Covers calls too: a warp shuffle passes a pointer on, and no other call that
/// leaves the footprint complete makes one out of nothing.
void PointsTo::transferArithmetic(const Instruction &I) {
  const bool IsDistance =
      I.getOpcode() == Instruction::Sub && anyCertain(targets(I.getOperand(1)));
  const bool IsProduct = I.getOpcode() == Instruction::Mul &&
                         none_of(I.operands(), IsaPred<Constant>);
  if (IsDistance || IsProduct)
    return;
  const auto *Call = dyn_cast<CallBase>(&I);
  if (Call && Call->getCalledFunction() &&
      returnsPrivateMemory(*Call->getCalledFunction()))
    return;
  Targets Sources;
  for (const Value *Operand : I.operands())
    append_range(Sources, targets(Operand));
  // An integer that is added to a pointer is an offset.
  const bool OnlyCertain = isa<BinaryOperator>(I) && anyCertain(Sources);
  for (const Target &T : Sources)
    if (T.Certain || !OnlyCertain)
      join(&I, {T.In, AnyOffset, T.Certain});
  if (Call && I.getType()->isPointerTy() &&
      none_of(Call->args(),
              [](const Value *V) { return V->getType()->isPointerTy(); }))
    join(&I, {Anywhere, AnyOffset});
}

void PointsTo::recordWrite(const Access &A) {
  for (const Target &T : targets(A.Address)) {
    const OffsetPattern At = A.Size ? T.At : AnyOffset;
    const auto [It, New] = Writes[T.In].try_emplace(&A, At);
    Changed |= New || It->second != At;
    It->second = At;
  }
}

void PointsTo::load(const Instruction &Into, Target From, std::int64_t Size,
                    unsigned Depth) {
  if (Depth > most(Limit::KernelCopyChain) ||
      Work > most(Limit::KernelPointerWork)) {
    join(&Into, {Anywhere, AnyOffset, false});
    return;
  }
  loadInitial(Into,
              {From.In, Size > PointerSize ? From.At + pattern(0, PointerSize)
                                           : From.At});
  for (const auto &[Write, At] : Writes[From.In]) {
    ++Work;
    if (!overlap(From.At, Size, At, sizeOf(*Write)))
      continue;
    // An atomic update may have moved the pointer.
    if (Write->Reads)
      for (const Target &T : Targets(targets(&Into)))
        join(&Into, {T.In, AnyOffset, T.Certain});
    for (const Target &Source : Targets(targets(Write->CopiedFrom)))
      load(Into, {Source.In, Source.At + (From.At - At)}, Size, Depth + 1);
    for (const Value *Stored : Write->Stored) {
      for (const Target &T : Targets(targets(Stored)))
        join(&Into, T);
      // The pointer may have been copied in smaller pieces.
      if (!canHoldPointer(Stored->getType()) && !isa<Constant>(Stored) &&
          Regions[From.In].Is == Region::Private)
        join(&Into, {Anywhere, AnyOffset, false});
    }
  }
}

/// Adds what the memory held when the launch began.
void PointsTo::loadInitial(const Instruction &Into, Target From) {
  const Region::Kind Kind = Regions[From.In].Is;
  if (Kind == Region::Private)
    return;
  // A load that feeds itself walks a linked structure of unknown length.
  bool Unbounded = Kind == Region::Unknown || Kind == Region::Literal;
  for (std::optional<RegionId> Step = From.In; Step && !Unbounded;
       Step = Regions[*Step].Parent)
    Unbounded = Found.contains({&Into, *Step});
  const RegionId Next = Unbounded ? Anywhere : pointee(From.In, From.At);
  Found.insert({&Into, Next});
  join(&Into, {Next, {}, false});
  if (const auto It = Initializers.find(From.In); It != Initializers.end())
    for (const Target &T : Targets(targets(It->second)))
      join(&Into, T);
}

std::optional<AccessPath> PointsTo::launchValue(const Value *V) const {
  if (const auto *Parameter = dyn_cast<Argument>(V)) {
    AccessPath Root;
    Root.Parameter = Parameter->getArgNo();
    return extend(Root, {});
  }
  const auto *Load = dyn_cast<LoadInst>(V);
  if (!Load || !Load->isSimple() ||
      targets(Load->getPointerOperand()).size() != 1)
    return std::nullopt;
  const Target From = targets(Load->getPointerOperand()).front();
  const Region &Holder = Regions[From.In];
  if (Holder.Is < Region::Parameter || From.At.Stride != 0 ||
      !Holder.Path.Elements.empty())
    return std::nullopt;
  const std::int64_t Size = sizeOf(*AccessesOf.lookup(Load).front());
  if (const auto It = Writes.find(From.In); It != Writes.end())
    for (const auto &[Write, At] : It->second)
      if (overlap(From.At, Size, At, sizeOf(*Write)))
        return std::nullopt;
  return extend(Holder.Path, From.At);
}

bool PointsTo::publishesPointer(const Access &A) const {
  auto IsPointer = [&](const Value *V) {
    return canHoldPointer(V->getType()) && anyCertain(targets(V));
  };
  auto HoldsPointer = [&](const Target &Source) {
    const auto It = Writes.find(Source.In);
    return It != Writes.end() && any_of(It->second, [&](const auto &Write) {
             return any_of(Write.first->Stored, IsPointer);
           });
  };
  return any_of(targets(A.Address),
                [&](const Target &T) {
                  return Regions[T.In].Is == Region::External;
                }) &&
         (any_of(A.Stored, IsPointer) ||
          any_of(targets(A.CopiedFrom), HoldsPointer));
}

bool PointsTo::storesTable(const Access &A) const {
  return any_of(A.Stored, [&](const Value *V) {
    return any_of(targets(V),
                  [&](const Target &T) { return Regions[T.In].IsTable; });
  });
}

bool PointsTo::leadsToOwnObject(const Value *V) const {
  return any_of(targets(V), [&](const Target &T) {
    const auto It = Writes.find(T.In);
    return Regions[T.In].Is == Region::Private && It != Writes.end() &&
           any_of(It->second,
                  [&](const auto &Write) { return storesTable(*Write.first); });
  });
}

} // namespace umguard::footprint
