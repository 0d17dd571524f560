#include "passes/analysis/engine/Intrinsics.h"

#include "passes/analysis/domain/Floats.h"
#include "passes/analysis/engine/Engine.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/IntrinsicInst.h"

namespace umguard {

static bool feedsSelect(const llvm::User *Part) {
  return llvm::any_of(Part->users(), [](const llvm::User *Next) {
    return llvm::isa<llvm::SelectInst>(Next) ||
           (llvm::isa<llvm::BinaryOperator>(Next) &&
            Next->getType()->isIntegerTy(1) && feedsSelect(Next));
  });
}

static Value compute(Engine &E, State &S, const llvm::CallBase &Site,
                     llvm::ArrayRef<Value> Args) {
  Arithmetic Math(E.values(), S.Path);
  if (const auto *Bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&Site)) {
    const bool Copies = llvm::isa<llvm::MemTransferInst>(Bulk);
    if (Copies)
      E.accesses().announce(
          S, {Args[1], Args[2], true, false, false, Site.getOperand(1)});
    E.accesses().announce(
        S, {Args[0], Args[2], false, true, false, Site.getOperand(0)});
    if (Copies)
      E.memory().copy(S, Args[0], Args[1], Args[2]);
    else
      E.memory().fill(S, Args[0], Args[1], Args[2]);
    return {};
  }
  if (const auto *Extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&Site))
    return Math.select(Math.compare(Extreme->getPredicate(), Args[0], Args[1]),
                       Args[0], Args[1]);
  if (const auto *Checked = llvm::dyn_cast<llvm::WithOverflowInst>(&Site)) {
    const unsigned Bits = Checked->getLHS()->getType()->getScalarSizeInBits();
    const std::int64_t Size = Bits / 8;
    // The compiler's own test, as for `new T[n]`, leads only to an exception.
    const bool IsAsked = isUserCode(*Site.getFunction()) &&
                         llvm::none_of(Checked->users(), feedsSelect);
    return E.values().pack(
        {{0, Size, Math.binary(Checked->getBinaryOp(), Args[0], Args[1], Bits)},
         {Size, 1,
          IsAsked && (Args[0].Symbol || Args[1].Symbol)
              ? E.values().derived(
                    Digest(Site.getIntrinsicID(), Args[0], Args[1]), {0, 1})
              : Value::constant(0)}});
  }
  switch (Site.getIntrinsicID()) {
  case llvm::Intrinsic::expect:
  case llvm::Intrinsic::expect_with_probability:
  case llvm::Intrinsic::launder_invariant_group:
  case llvm::Intrinsic::strip_invariant_group:
  case llvm::Intrinsic::ptr_annotation:
  case llvm::Intrinsic::ptrmask:
  case llvm::Intrinsic::eh_typeid_for:
  case llvm::Intrinsic::threadlocal_address:
    return Args[0];
  case llvm::Intrinsic::is_constant:
    return Value::constant(0);
  case llvm::Intrinsic::objectsize:
    return Value::constant(-1);
  case llvm::Intrinsic::vastart:
    E.memory().havoc(S, Args[0]);
    return {};
  case llvm::Intrinsic::fmuladd:
  case llvm::Intrinsic::fma: {
    Floats Reals(E.values(), *Site.getType());
    return Reals.arithmetic(
        llvm::Instruction::FAdd,
        Reals.arithmetic(llvm::Instruction::FMul, Args[0], Args[1]), Args[2]);
  }
  case llvm::Intrinsic::is_fpclass:
    return Floats(E.values(), *Site.getArgOperand(0)->getType())
        .classify(Args[0], Args[1].Offset);
  case llvm::Intrinsic::abs:
    return Math.select(
        Math.compare(llvm::CmpInst::ICMP_SLT, Args[0], Value::constant(0)),
        Math.multiply(Args[0], Value::constant(-1)), Args[0]);
  default:
    // Such as `fabs`, `floor` or the count of the bits that are set.
    if (!Args.empty() && Site.doesNotAccessMemory() &&
        Site.getType() == Site.getArgOperand(0)->getType())
      return Floats(E.values(), *Site.getType())
          .call(Site.getIntrinsicID(), Args[0],
                Args.size() > 1 ? Args[1] : Value());
    return {};
  }
}

Outcomes callIntrinsic(Engine &E, State S, const Invocation &Call) {
  Outcomes Result;
  if (Call.Site->doesNotReturn()) {
    E.observers().announce(&Observer::onExit, S, ExitKind::Failure);
    return Result;
  }
  const Value Computed = compute(E, S, *Call.Site, Call.Arguments);
  Result.push_back({std::move(S), Computed});
  return Result;
}

} // namespace umguard
