#include "passes/footprint/Indexing.h"

#include "passes/limits/Limits.h"

#include "llvm/IR/Operator.h"

using namespace llvm;

namespace umguard::footprint {
namespace {

/// Arithmetic with greater constants is a hash, which overflows on purpose.
constexpr std::int64_t MaxCoefficient32 = std::int64_t{1} << 28;

StringRef calleeName(const Value *V) {
  const auto *Call = dyn_cast<CallBase>(V);
  return Call && Call->getCalledFunction()
             ? Call->getCalledFunction()->getName()
             : "";
}

/// The operand through which `V` is `Phi` plus something, if there is one.
std::optional<unsigned> operandTowards(const Value *V, const PHINode &Phi,
                                       unsigned Length = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || Length > most(Limit::StepLength))
    return std::nullopt;
  const bool Resizes =
      isa<SExtInst, ZExtInst, TruncInst>(I) && isIndexType(I->getType());
  const bool Adds = I->getOpcode() == Instruction::Add;
  if (!Resizes && !Adds && I->getOpcode() != Instruction::Sub &&
      !isa<GetElementPtrInst>(I))
    return std::nullopt;
  for (unsigned Operand = 0; Operand < (Adds ? 2U : 1U); ++Operand)
    if (I->getOperand(Operand) == &Phi ||
        operandTowards(I->getOperand(Operand), Phi, Length + 1))
      return Operand;
  return std::nullopt;
}

} // namespace

bool isIndexType(const Type *T) {
  return T->isIntegerTy(32) || T->isIntegerTy(64);
}

std::optional<Extremum> asExtremum(const Value *V) {
  if (const auto *Choice = dyn_cast<SelectInst>(V)) {
    const auto *Test = dyn_cast<ICmpInst>(Choice->getCondition());
    const Value *A = Choice->getTrueValue();
    const Value *B = Choice->getFalseValue();
    if (!Test || Test->isEquality() || A == B ||
        !is_contained(Test->operands(), A) ||
        !is_contained(Test->operands(), B))
      return std::nullopt;
    const bool Less = ICmpInst::isLT(Test->getPredicate()) ||
                      ICmpInst::isLE(Test->getPredicate());
    return Extremum{A, B, Less == (Test->getOperand(0) == A),
                    Test->isUnsigned()};
  }
  StringRef Name = calleeName(V);
  if (!Name.consume_front("__nv_") && !Name.consume_front("llvm."))
    return std::nullopt;
  Name = Name.split('.').first;
  const bool IsUnsigned = Name.consume_front("u");
  Name = Name.ltrim("sl");
  if (Name != "min" && Name != "max")
    return std::nullopt;
  const auto *Call = cast<CallBase>(V);
  return Extremum{Call->getArgOperand(0), Call->getArgOperand(1), Name == "min",
                  IsUnsigned};
}

StringRef specialRegister(const Value *V) {
  StringRef Name = calleeName(V);
  return Name.consume_front("llvm.nvvm.read.ptx.sreg.") ? Name : "";
}

Indexing::Indexing(Function &Kernel, const PointsTo &Pointers)
    : Pointers(Pointers), Dominators(Kernel), Loops(Dominators),
      DL(Kernel.getDataLayout()) {}

Polynomial Indexing::valueOf(const Value *V) {
  if (const auto It = Values.find(V); It != Values.end())
    return It->second;
  auto Opaque = [&] {
    return Symbols.get({.Is = SymbolInfo::Opaque, .Source = V});
  };
  // Only a phi can depend on itself. Meanwhile it is a symbol of its own.
  if (isa<PHINode>(V))
    Values[V] = Opaque();
  ++Depth;
  Polynomial Result =
      Depth > most(Limit::IndexDepth) ? Polynomial::unknown() : translate(*V);
  --Depth;
  const bool IsHash = V->getType()->isIntegerTy(32) && !Result.constant() &&
                      any_of(Result.terms(), [](const auto &Term) {
                        return std::abs(Term.second) > MaxCoefficient32;
                      });
  if (!Result.isKnown() || IsHash)
    Result = Values.contains(V) ? Values[V] : Opaque();
  return Values[V] = Result;
}

Polynomial Indexing::translate(const Value &V) {
  if (V.getType()->isPointerTy())
    return translatePointer(V);
  if (!isIndexType(V.getType()))
    return Polynomial::unknown();
  if (const auto *Number = dyn_cast<ConstantInt>(&V))
    return Number->getSExtValue();
  if (std::optional<AccessPath> Path = Pointers.launchValue(&V))
    return Symbols.get({.Is = SymbolInfo::Argument,
                        .Value = V.getType()->getIntegerBitWidth() / 8,
                        .Path = std::move(*Path)});
  if (const std::optional<Extremum> E = asExtremum(&V)) {
    const Polynomial A = valueOf(E->A);
    const Polynomial B = valueOf(E->B);
    if (!Symbols.isUniform(A) || !Symbols.isUniform(B))
      return Polynomial::unknown();
    return E->IsMin ? Symbols.min(A, B) : Symbols.max(A, B);
  }
  if (const auto *Phi = dyn_cast<PHINode>(&V))
    return translateInduction(*Phi);
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return Polynomial::unknown();
  return isa<CallBase>(I) ? translateCall(*I) : translateArithmetic(*I);
}

Polynomial Indexing::translatePointer(const Value &V) {
  const ArrayRef<Target> Targets = Pointers.targets(&V);
  if (!Targets.empty() && all_of(Targets, [&](const Target &T) {
        return T.At == OffsetPattern{Targets.front().At.Offset, 0};
      }))
    return Targets.front().At.Offset;
  if (const auto *Gep = dyn_cast<GEPOperator>(&V))
    return valueOf(Gep->getPointerOperand()) + offsetOf(*Gep);
  if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(&V))
    return valueOf(Cast->getPointerOperand());
  const auto *Phi = dyn_cast<PHINode>(&V);
  return Phi ? translateInduction(*Phi) : Polynomial::unknown();
}

Polynomial Indexing::offsetOf(const GEPOperator &Gep) {
  const GepOffset Parts = decompose(Gep, DL);
  Polynomial Sum = Parts.Constant;
  for (const auto &[Index, Scale] : Parts.Scaled)
    Sum = Sum + Scale * valueOf(Index);
  return Sum;
}

Polynomial Indexing::translateCall(const Instruction &Call) {
  if (calleeName(&Call) == "__nv_mul24" || calleeName(&Call) == "__nv_umul24")
    return valueOf(Call.getOperand(0)) * valueOf(Call.getOperand(1));
  const auto [Name, Axis] = specialRegister(&Call).split('.');
  if (Name == "warpsize")
    return 32;
  constexpr std::pair<StringLiteral, SymbolInfo::Kind> Registers[] = {
      {"tid", SymbolInfo::ThreadIndex},
      {"ntid", SymbolInfo::BlockDim},
      {"ctaid", SymbolInfo::BlockIndex},
      {"nctaid", SymbolInfo::GridDim}};
  for (const auto &[Known, Kind] : Registers)
    if (Name == Known && (Axis == "x" || Axis == "y" || Axis == "z"))
      return Symbols.get({.Is = Kind, .Value = Axis.front() - 'x'});
  return Polynomial::unknown();
}

Polynomial Indexing::secondOperand(const Instruction &I) {
  Polynomial Operand = valueOf(I.getOperand(1));
  if (!I.isShift())
    return Operand;
  const std::int64_t Bits = Operand.constant().value_or(-1);
  return Bits >= 0 && Bits < 62 ? std::int64_t{1} << Bits
                                : Polynomial::unknown();
}

Polynomial Indexing::translateArithmetic(const Instruction &I) {
  if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(I) &&
      isIndexType(I.getOperand(0)->getType()))
    return valueOf(I.getOperand(0));
  if (!isa<BinaryOperator>(I))
    return Polynomial::unknown();
  const Polynomial A = valueOf(I.getOperand(0));
  const Polynomial B = secondOperand(I);
  switch (I.getOpcode()) {
  case Instruction::Add:
    return A + B;
  case Instruction::Sub:
    return A - B;
  case Instruction::Mul:
  case Instruction::Shl:
    return A * B;
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::LShr:
    if (Symbols.isUniform(A) && Symbols.isUniform(B))
      return Symbols.divide(A, B);
    [[fallthrough]];
  default:
    return Polynomial::unknown();
  }
}

/// `To` minus `From`, where `operandTowards` leads from one to the other.
Polynomial Indexing::distance(const Value *To, const PHINode &From) {
  if (To == &From)
    return 0;
  const std::optional<unsigned> Operand = operandTowards(To, From);
  if (!Operand)
    return Polynomial::unknown();
  const auto *I = cast<Instruction>(To);
  Polynomial Rest = distance(I->getOperand(*Operand), From);
  if (const auto *Gep = dyn_cast<GEPOperator>(I))
    return Rest + offsetOf(*Gep);
  if (isa<CastInst>(I))
    return Rest;
  const Polynomial Other = valueOf(I->getOperand(1 - *Operand));
  return I->getOpcode() == Instruction::Add ? Rest + Other : Rest - Other;
}

bool Indexing::changesIn(const Loop &L, Symbol S) const {
  const Value *Source = Symbols[S].Source;
  if (const auto *I = dyn_cast_or_null<Instruction>(Source))
    return L.contains(I);
  const auto *Header = dyn_cast_or_null<BasicBlock>(Source);
  return Header && L.contains(Header);
}

/// A variable that a loop changes by a fixed step is `Start + Step * K`. All of
/// the loop's variables share `K`, so a test on one bounds the others.
Polynomial Indexing::translateInduction(const PHINode &Phi) {
  const Loop *L = Loops.getLoopFor(Phi.getParent());
  if (!L || L->getHeader() != Phi.getParent())
    return Polynomial::unknown();
  std::optional<Polynomial> Start;
  std::optional<Polynomial> Step;
  for (const Use &Incoming : Phi.incoming_values()) {
    const bool Repeats = L->contains(Phi.getIncomingBlock(Incoming));
    const Polynomial P = Repeats ? distance(Incoming, Phi) : valueOf(Incoming);
    std::optional<Polynomial> &Slot = Repeats ? Step : Start;
    if (Slot && *Slot != P)
      return Polynomial::unknown();
    Slot = P;
  }
  auto ChangesInLoop = [&](Symbol S) { return changesIn(*L, S); };
  if (!Start || !Step || Step->termsWith(ChangesInLoop) != 0)
    return Polynomial::unknown();
  return *Start + *Step * Symbols.get({.Is = SymbolInfo::Iteration,
                                       .Value = L->getLoopDepth(),
                                       .Source = L->getHeader()});
}

} // namespace umguard::footprint
