#include "passes/analysis/engine/SkippedCalls.h"

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/UnknownCalls.h"

#include "llvm/IR/GlobalVariable.h"

namespace umguard {

/// All that the call can read or write.
static llvm::SmallVector<Value> reachableBy(Engine &E, const State &S,
                                            const Invocation &Call) {
  llvm::SmallVector<Value> Roots(Call.Arguments);
  for (const llvm::GlobalVariable *Variable :
       E.functions().variablesOf(*Call.Callee))
    Roots.push_back(E.memory().valueOf(*Variable, S.Path));
  return E.memory().reachable(S, Roots);
}

/// Forgets the result, and the numbers that the call may have written.
static Outcomes passOver(Engine &E, State S, const Invocation &Call,
                         llvm::ArrayRef<Value> Reached) {
  Memory &Mem = E.memory();
  if (has(E.functions()[*Call.Callee].All, Traits::Writes))
    for (const Value &Address : Reached)
      if (Mem.kind(Address.Base) < ObjectKind::Function &&
          !Mem.isConstant(Address.Base))
        Mem.editBytes(S, Address.Base).forgetNumbers(E.values());
  return {
      {std::move(S), E.values().forgotten(Digest(E.values().freshSymbol()))}};
}

static Gap explainCap(Limit Cap) {
  if (Cap == Limit::CallDepth)
    return {{}, "calls are nested too deeply", GapKind::Limit};
  if (Cap == Limit::Recursion)
    return {{}, "its recursion goes too deep", GapKind::Limit};
  return {{}, "it has used its share of the budget", GapKind::Budget};
}

Outcomes abandonCall(Engine &E, State S, const Invocation &Call, Limit Why) {
  const FunctionInfo &Info = E.functions()[*Call.Callee];
  const llvm::SmallVector<Value> Reached = reachableBy(E, S, Call);
  const bool UsesGpu = has(Info.All, Traits::Gpu);
  if (!UsesGpu && !includesKind(E.memory(), Reached, ObjectKind::Managed))
    return passOver(E, std::move(S), Call, Reached);

  if (UsesGpu || gpuMayBeBusy(E.stack(), S) ||
      has(Info.All, Traits::StoresPointers)) {
    const Gap Cause = explainCap(Why);
    E.gaps().add(Cause.Kind, quoted(Info.Name.Qualified) +
                                 " was not followed, because " + Cause.Reason);
  }
  if (UsesGpu)
    E.gaps().notePathsMissing();
  if (UsesGpu && !S.gpu().pending().empty())
    S.editGpu().doubtAll();
  E.memory().escape(S, Reached);
  return passOver(E, std::move(S), Call, Reached);
}

std::optional<Outcomes> trySkipping(Engine &E, const State &S,
                                    const Invocation &Call,
                                    const CallRecord &Record) {
  if (Record.Cost < most(Limit::CostlyFunction) ||
      Record.Cost / Record.Completed < most(Limit::CostlyCall))
    return std::nullopt;
  const llvm::Function &Callee = *Call.Callee;
  const Traits Does = E.functions()[Callee].All;
  const bool UsesGpu = has(Does, Traits::Gpu | Traits::Concurrent);
  // No one function may use up the budget of the whole program.
  if (const Limit Share =
          UsesGpu ? Limit::GpuFunctionShare : Limit::HostFunctionShare;
      Record.Completed > 1 && Record.Cost > E.budget().share(Share)) {
    E.budget().pass(Share);
    return abandonCall(E, S, Call, Share);
  }
  const bool Busy = gpuMayBeBusy(E.stack(), S);
  if (UsesGpu || (has(Does, Traits::Unknown) && Busy))
    return std::nullopt;

  const llvm::SmallVector<Value> Reached = reachableBy(E, S, Call);
  auto Reaches = [&](ObjectKind Kind) {
    return includesKind(E.memory(), Reached, Kind);
  };
  const bool MovesPointers = has(Does, Traits::StoresPointers) ||
                             Callee.getReturnType()->isPointerTy() ||
                             Callee.getReturnType()->isAggregateType();
  if ((Reaches(ObjectKind::Managed) &&
       (Busy || MovesPointers || E.observers().needEveryAccess())) ||
      (MovesPointers &&
       (Reaches(ObjectKind::Stream) || Reaches(ObjectKind::Handle))))
    return std::nullopt;
  E.budget().pass(Limit::CostlyFunction);
  return passOver(E, S, Call, Reached);
}

} // namespace umguard
