// The part of `Memory` that reads constants and initialisers out of the IR.

#include "passes/analysis/domain/Memory.h"
#include "passes/frontend/link/Program.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/VariableNames.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Operator.h"

namespace umguard {

using llvm::dyn_cast;
using llvm::isa;

static Value bitsOf(const llvm::APInt &Bits, ValueTable &Values) {
  if (Bits.getSignificantBits() > 64)
    return Values.unknown();
  return Value::constant(Bits.getBitWidth() == 1 ? Bits.isOne()
                                                 : Bits.getSExtValue());
}

ObjectId Memory::globalObject(const llvm::Constant &Global) const {
  ObjectInfo Info{.Kind = ObjectKind::Function, .Declaration = &Global};
  Info.IsCode = Info.IsConstant = true;
  if (const auto *Variable = dyn_cast<llvm::GlobalVariable>(&Global)) {
    Info.Kind = ObjectKind::Global;
    if (Variable->hasAttribute(attr::ManagedVariable))
      Info.Kind = ObjectKind::Managed;
    else if (Variable->hasAttribute(attr::DeviceVariable))
      Info.Kind = ObjectKind::Device;
    Info.Name = variableName(Variable);
    Info.IsCode = isTypeData(*Variable);
    Info.IsConstant = Variable->isConstant();
    if (Variable->getValueType()->isSized())
      Info.Size = Layout.getTypeAllocSize(Variable->getValueType());
  }
  return name(Digest(&Global), Info);
}

Value Memory::valueOf(const llvm::Constant &C,
                      const PathCondition &Path) const {
  if (const auto *Integer = dyn_cast<llvm::ConstantInt>(&C))
    return bitsOf(Integer->getValue(), Values);
  if (auto Known = Constants.find(&C); Known != Constants.end())
    return Known->second;

  Value Result;
  const auto *Expression = dyn_cast<llvm::ConstantExpr>(&C);
  llvm::APInt Offset(64, 0);
  if (const auto *Alias = dyn_cast<llvm::GlobalAlias>(&C)) {
    Result = valueOf(*Alias->getAliasee(), Path);
  } else if (isa<llvm::GlobalValue>(C)) {
    Result = Value::address(globalObject(C));
  } else if (const auto *Float = dyn_cast<llvm::ConstantFP>(&C)) {
    Result = bitsOf(Float->getValueAPF().bitcastToAPInt(), Values);
  } else if (C.isNullValue()) {
    Result = Value::constant(0);
  } else if (isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(C)) {
    Contents Bytes;
    flatten(C, 0, Bytes, Path);
    Result = Values.pack(Bytes.Cells);
  } else if (Expression &&
             (Expression->isCast() ||
              (isa<llvm::GEPOperator>(C) &&
               llvm::cast<llvm::GEPOperator>(C).accumulateConstantOffset(
                   Layout, Offset)))) {
    Result = valueOf(*Expression->getOperand(0), Path);
    Result.Offset += Offset.getSExtValue();
  } else if (!isa<llvm::UndefValue>(C)) {
    Result = Values.unknown();
  }
  return Constants[&C] = Result;
}

void Memory::flatten(const llvm::Constant &C, std::int64_t Offset,
                     Contents &Into, const PathCondition &Path) const {
  llvm::Type *Type = C.getType();
  const auto Size = static_cast<std::int64_t>(Layout.getTypeStoreSize(Type));
  const auto *Data = dyn_cast<llvm::ConstantDataSequential>(&C);
  if (Size == 0)
    return;
  if (Data && Values.budget().exceeds(Limit::ConstantElements,
                                      Data->getNumElements())) {
    Into.Cells.push_back({Offset, Size, unknownBytes(Values)});
  } else if (Data || isa<llvm::ConstantAggregate>(C)) {
    auto *Struct = dyn_cast<llvm::StructType>(Type);
    for (unsigned I = 0; const llvm::Constant *Item = C.getAggregateElement(I);
         ++I) {
      const std::uint64_t At =
          Struct ? Layout.getStructLayout(Struct)->getElementOffset(I)
                 : Layout.getTypeAllocSize(Item->getType()) * I;
      flatten(*Item, Offset + static_cast<std::int64_t>(At), Into, Path);
    }
  } else if (Value V = valueOf(C, Path); V.defined()) {
    Into.Cells.push_back({Offset, Size, V});
  }
}

Contents Memory::initializer(const llvm::GlobalVariable &Variable,
                             const PathCondition &Path) const {
  Contents Bytes;
  if (!Variable.hasInitializer() ||
      isa<llvm::UndefValue>(Variable.getInitializer()))
    Bytes.Fill = unknownBytes(Values);
  else if (Variable.getInitializer()->isNullValue())
    Bytes.Fill = Value::constant(0);
  else
    flatten(*Variable.getInitializer(), 0, Bytes, Path);
  return Bytes;
}

const Shared<ObjectState> &Memory::initial(ObjectId Id,
                                           const PathCondition &Path) const {
  ObjectInfo &Info = Objects[Id];
  if (Info.Initial)
    return Info.Initial;
  const auto *Variable =
      Info.Origin
          ? nullptr
          : llvm::dyn_cast_or_null<llvm::GlobalVariable>(Info.Declaration);
  if (!Variable && Info.Kind != ObjectKind::External)
    return Blank;
  ObjectState Object;
  if (Variable)
    Object.Bytes = initializer(*Variable, Path);
  else
    Object.Bytes.Fill = unknownBytes(Values);
  if (Info.Size)
    Object.Size = Value::constant(*Info.Size);
  return Info.Initial = Shared<ObjectState>(std::move(Object));
}

} // namespace umguard
