#include "passes/analysis/engine/Calls.h"

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/EventLoops.h"
#include "passes/analysis/engine/Frame.h"
#include "passes/analysis/engine/Intrinsics.h"
#include "passes/analysis/engine/RepeatedQueries.h"
#include "passes/analysis/engine/SkippedCalls.h"
#include "passes/analysis/engine/StringComparisons.h"
#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/analysis/events/DeviceUses.h"
#include "passes/frontend/link/Program.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

bool Calls::reached(const llvm::Function &F) const {
  const auto Known = Records.find(&F);
  return Known != Records.end() &&
         (Known->second.Completed || Known->second.Active);
}

/// `Enclosing::Receiver` within a call. An iterator or an allocator is too
/// small to be a container.
static std::optional<Container> receiverIn(Engine &E, const Invocation &Call) {
  const llvm::Function &F = *Call.Callee;
  const std::optional<Container> &Outer = E.stack().enclosing().Receiver;
  if (!Call.Site || !isSystem(F) ||
      (Outer && isSystem(*Call.Site->getFunction())))
    return Outer;
  const std::uint64_t Size = F.getParamDereferenceableBytes(0);
  if (Size < 2 * PointerSize || !isMethod(F))
    return std::nullopt;
  const Value &This = Call.Arguments.front();
  if (!This.isAddress() || This.Symbol ||
      E.functions()[F].Name.Base.starts_with('~'))
    return Container();
  return Container{This.Base, static_cast<std::uint32_t>(Size), This.Offset};
}

Outcomes Calls::interpret(State S, const Invocation &Call, CallRecord &Record) {
  const llvm::Function &F = *Call.Callee;
  const std::uint64_t FirstStep = E.budget().spent();
  if (Record.Active == 0) {
    Record.FirstStep = FirstStep;
    Record.FirstFork = E.tally().Forks;
  }
  std::optional<std::uint64_t> &Since = E.stack().enclosing().HostOnlySince;
  const llvm::SaveAndRestore<std::optional<std::uint64_t>> HostOnly(
      Since, has(E.functions()[F].All, Traits::Gpu | Traits::Spawns)
                 ? std::nullopt
                 : std::optional(Since.value_or(FirstStep)));
  const llvm::SaveAndRestore Receiver(E.stack().enclosing().Receiver,
                                      receiverIn(E, Call));
  llvm::ArrayRef<Value> &Extra = E.stack().enclosing().VariadicArguments;
  const llvm::SaveAndRestore Variadic(
      Extra, F.isVarArg() ? Call.Arguments.drop_front(
                                std::min(F.arg_size(), Call.Arguments.size()))
                          : Extra);
  Record.WhileBusy += gpuMayBeBusy(E.stack(), S);
  Outcomes Result =
      Frame(E, F, ++Record.Active).run(std::move(S), Call.Arguments);
  if (--Record.Active == 0) {
    Record.Cost += E.budget().spent() - FirstStep;
    ++Record.Completed;
  }
  for (const Outcome &End : Result)
    (End.Threw ? Record.HasThrown : Record.HasReturned) = true;
  return Result;
}

/// One call with unknown numbers stands for all deeper ones. Its own recursive
/// calls do not return, so it ends through the base case.
Outcomes Calls::summarizeRecursion(State S, const Invocation &Call,
                                   CallRecord &Record) {
  llvm::SmallVector<Value, 8> General(Call.Arguments);
  for (auto [Argument, Parameter] : llvm::zip(General, Call.Callee->args()))
    if (!Parameter.getType()->isPointerTy() &&
        !E.values().holdsAddress(Argument) &&
        !Parameter.getType()->isIntegerTy(1))
      Argument = E.values().unknown();
  const llvm::SaveAndRestore<bool> Deepest(Record.InRecursionSummary, true);
  Outcomes Result = interpret(S, {Call.Callee, General, Call.Site}, Record);
  if (Result.empty())
    return abandonCall(E, S, Call, Limit::Recursion);
  return Result;
}

Outcomes Calls::callBody(State S, const Invocation &Call) {
  const llvm::Function &F = *Call.Callee;
  Budget &Steps = E.budget();
  if (Steps.exceeds(Limit::CallDepth, E.stack().depth()))
    return abandonCall(E, S, Call, Limit::CallDepth);
  CallRecord &Record = Records[&F];
  if (Record.InRecursionSummary)
    return {};
  const std::uint64_t InRecursion = Steps.spent() - Record.FirstStep;
  if (Record.Active > 0 && !isSystem(F) &&
      InRecursion > (Record.HasOverrun ? most(Limit::RecursionSteps)
                                       : Steps.share(Limit::RecursionShare))) {
    Record.HasOverrun = true;
    return abandonCall(E, S, Call, Limit::RecursionShare);
  }
  // Library templates such as `std::function` recur without any recursion.
  const bool Decided = E.tally().Forks == Record.FirstFork || isSystem(F);
  // A walk over a tree of unknown shape takes all the steps that it is given.
  if (Record.Active > 0 && !Decided &&
      Steps.exceeds(Limit::RecursionSteps, InRecursion))
    if (std::optional<Outcomes> Skipped = skipIfIrrelevant(E, S, Call))
      return std::move(*Skipped);
  if (Steps.exceeds(Limit::Recursion, Record.Active + 1) &&
      (!Decided || Steps.exceeds(Limit::DecidedRecursion, Record.Active + 1) ||
       Steps.exceeds(Limit::RecursionSteps, InRecursion)))
    return summarizeRecursion(std::move(S), Call, Record);
  if (std::optional<Outcomes> Skipped = trySkipping(E, S, Call, Record))
    return std::move(*Skipped);

  auto Run = [&](State Start) {
    return interpret(std::move(Start), Call, Record);
  };
  Outcomes Ends =
      isSystem(F) ? Run(std::move(S)) : runAsQuery(E, std::move(S), Call, Run);
  if (const FunctionInfo &Info = E.functions()[F]; comparesStrings(F, Info))
    for (Outcome &End : Ends)
      if (!End.Threw && !End.After.Path.truth(End.Result)) {
        ++E.tally().Summaries;
        End.Result =
            Arithmetic(E.values(), End.After.Path)
                .binary(llvm::Instruction::Xor,
                        areEqualStrings(E.memory(), End.After, Call),
                        Value::constant(Info.Name.Base == "operator!="), 1);
      }
  return Ends;
}

/// Calls `Run` with a copy of `S` for each alternative of `Choice`.
Outcomes
Calls::forEachCase(const State &S, const Value &Choice,
                   llvm::function_ref<Outcomes(State, const Value &)> Run) {
  ++E.tally().Forks;
  Outcomes Result;
  for (unsigned I : S.Path.feasible(Choice)) {
    State Case = S;
    if (Case.Path.assume(Value::symbol(Choice.Symbol), Range::exactly(I)))
      for (Outcome &End :
           Run(std::move(Case), E.values().alternatives(Choice)[I]))
        E.paths().add(Result, std::move(End));
  }
  return Result;
}

/// A stream, a flag or a buffer that differs by path gives each case a call of
/// its own, so that handlers deal with single values.
Outcomes Calls::callDescribed(State S, const Invocation &Call) {
  const FunctionInfo &Info = E.functions()[*Call.Callee];
  llvm::SmallVector<Value, 8> Arguments(Call.Arguments);
  const Invocation Narrowed{Call.Callee, Arguments, Call.Site};
  for (Value &Argument : Arguments) {
    if (Argument.Is != Value::Choice || !has(Info.Own, Traits::Gpu))
      continue;
    const Value Choice = Argument;
    const bool IsPointer = E.values().holdsAddress(Choice);
    if (const auto Cases = S.Path.alternatives(Choice); Cases.size() == 1) {
      Argument = Cases.front();
    } else if (E.values().info(Choice.Symbol).Trust.must() &&
               (IsPointer || Info.Model->has(libraries::Role::Flags) ||
                Info.Model->has(libraries::Role::Direction))) {
      const Confidence Arrives =
          confidenceInKinds(E.memory(), E.stack(), S, Choice);
      return forEachCase(S, Choice, [&](State Case, const Value &One) {
        // A buffer is null when it is empty, which the program may rule out.
        Confidence &Path = E.stack().enclosing().Path;
        const llvm::SaveAndRestore<Confidence> Within(
            Path,
            Path & Arrives & Confidence::knownIf(!(IsPointer && One.isNull())));
        Argument = One;
        return callDescribed(std::move(Case), Narrowed);
      });
    }
  }
  if (has(Info.Own, Traits::Gpu | Traits::Concurrent))
    ++E.tally().Effects;
  Outcomes Ends = E.program().CallDescribed(E, std::move(S), Narrowed);
  if (has(Info.Own, Traits::Launches))
    return dispatchAfterLaunch(E, std::move(Ends), *Call.Callee);
  return Ends;
}

/// Where the interpreter has lost a function pointer, the first tier may still
/// know all that it can be.
Outcomes Calls::callLostTarget(State S, const Invocation &Call) {
  const PointsTo &Pointers = E.functions().pointers();
  const auto Targets = Call.Site && Call.Site->isIndirectCall()
                           ? Pointers.targetsOf(*Call.Site)
                           : llvm::ArrayRef<const llvm::Function *>();
  // A library's caller may have targets of its own, and a worker's jobs are
  // followed when it has its turn.
  if (Targets.empty() || !E.program().Code.getFunction("main") ||
      E.threads().current().FirstWait)
    return callUnknown(E, std::move(S), Call);
  const bool Open = Pointers.mayCallUnseen(*Call.Site);
  if (Open || E.budget().exceeds(Limit::IndirectTargets, Targets.size())) {
    if (!Open || isSystem(*Call.Site->getFunction()))
      if (std::optional<Outcomes> Skipped = trySkippingAll(E, S, Call, Targets))
        return std::move(*Skipped);
    return callUnknown(E, std::move(S), Call);
  }

  Confidence &Path = E.stack().enclosing().Path;
  const llvm::SaveAndRestore<Confidence> Within(
      Path, Path & Confidence::knownIf(Targets.size() == 1));
  const llvm::SaveAndRestore<llvm::SmallVector<WorkTag, 0>> Doubted(
      E.stack().enclosing().DoubtedWork);
  if (Targets.size() > 1)
    doubtPendingWork(E.stack().enclosing(), S);
  Outcomes Result;
  for (const llvm::Function *Target : Targets)
    for (Outcome &End : call(S, E.memory().valueOf(*Target, S.Path),
                             Call.Arguments, Call.Site))
      E.paths().add(Result, std::move(End));
  // If the targets differ in what they leave pending, which one ran matters.
  if (llvm::count_if(Result, [](const Outcome &End) { return !End.Threw; }) > 1)
    for (Outcome &End : Result)
      End.After.editGpu().doubtAll();
  return Result;
}

Outcomes Calls::call(State S, const Value &Callee,
                     llvm::ArrayRef<Value> Arguments,
                     const llvm::CallBase *Site) {
  if (E.budget().exhausted() || Callee.isNull())
    return {};
  if (Callee.Is == Value::Choice) {
    // One object has one type, so of several methods all but one are wrong.
    const bool TypeIsLost = Site && isVirtualCall(*Site) &&
                            Arguments.front().isAddress() &&
                            !E.values().info(Callee.Symbol).Trust.certain();
    Confidence &Path = E.stack().enclosing().Path;
    const llvm::SaveAndRestore<Confidence> Within(
        Path, Path & Confidence::knownIf(!TypeIsLost));
    return forEachCase(S, Callee, [&](State Case, const Value &One) {
      return One.defined() ? call(std::move(Case), One, Arguments, Site)
                           : Outcomes();
    });
  }
  const auto *F =
      llvm::dyn_cast_or_null<llvm::Function>(E.memory().declarationOf(Callee));
  // A closed library's virtual function has a description, but no address.
  if (const llvm::Function *Named =
          !F && Site ? declaredCallee(*Site) : nullptr;
      Named && E.functions()[*Named].Model)
    F = Named;
  if (F && isPureVirtualStub(*F))
    return {};
  const Invocation Call{F, Arguments, Site};
  if (F && F->isIntrinsic())
    return callIntrinsic(E, std::move(S), Call);
  if (!F || !hasOwnBody(*F, E.functions()[*F]))
    E.tally().Inputs += !F || has(E.functions()[*F].Own, Traits::ReadsInput);
  if (F && E.functions()[*F].Model)
    return callDescribed(std::move(S), Call);
  if (!F)
    return callLostTarget(std::move(S), Call);
  if (F->isDeclaration() || F->hasFnAttribute(attr::Skipped))
    return callUnknown(E, std::move(S), Call);
  return callBody(std::move(S), Call);
}

} // namespace umguard
