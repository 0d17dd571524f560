#include "passes/analysis/Calls.h"

#include "passes/analysis/Frame.h"
#include "passes/analysis/FunctionBody.h"
#include "passes/analysis/Machine.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {
namespace {

constexpr std::size_t MaxStackDepth = 600;
/// Recursion is followed this far while it takes no undecided branch.
constexpr unsigned MaxRecursion = 16;
constexpr std::uint64_t MaxRecursionSteps = 30'000;
/// One recursion may use one part in this many of the budget.
constexpr std::uint64_t RecursionShare = 64;

/// Ends a call that was not followed.
Outcomes passOver(Machine &M, State S) {
  return {{std::move(S), M.Values.forgotten(Digest(M.Values.freshSymbol()))}};
}

Outcomes interpret(Machine &M, State S, const llvm::Function &F,
                   FunctionInfo &Info, llvm::ArrayRef<Value> Arguments) {
  FunctionBody &Body = FunctionBody::of(F, Info);
  const std::uint64_t FirstStep = M.Steps;
  if (Body.Active == 0) {
    Body.FirstStep = FirstStep;
    Body.FirstFork = M.Forks;
  }
  Info.Reached = true;
  const llvm::SaveAndRestore<std::optional<std::uint64_t>> HostOnly(
      M.HostOnlySince,
      has(Info.All, Traits::Gpu | Traits::Concurrent)
          ? std::nullopt
          : std::optional(M.HostOnlySince.value_or(FirstStep)));
  ++Body.Active;
  Outcomes Result = Frame(M, F, Body).run(std::move(S), Arguments);
  if (--Body.Active == 0) {
    Info.Cost += M.Steps - FirstStep;
    ++Info.Calls;
  }
  return Result;
}

/// One call with unknown numbers stands for all deeper ones. Its own recursive
/// calls do not return, so it ends through the base case.
Outcomes summarizeRecursion(Machine &M, State S, const llvm::Function &F,
                            FunctionInfo &Info,
                            llvm::ArrayRef<Value> Arguments) {
  llvm::SmallVector<Value, 8> General(Arguments);
  for (auto [Argument, Parameter] : llvm::zip(General, F.args()))
    if (!Parameter.getType()->isPointerTy() &&
        !M.Values.holdsAddress(Argument) &&
        !Parameter.getType()->isIntegerTy(1))
      Argument = M.Values.unknown();
  const llvm::SaveAndRestore<bool> Deepest(Info.Body->Summarizing, true);
  Outcomes Result = interpret(M, S, F, Info, General);
  if (Result.empty()) {
    abandonCall(M, S, F, Arguments, "its recursion goes too deep");
    return passOver(M, std::move(S));
  }
  return Result;
}

/// Whether `F` is a library's test of its arguments, such as a comparison of
/// strings.
bool isQuestion(const llvm::Function &F, const FunctionInfo &Info) {
  return isSystem(F) && F.getReturnType()->isIntegerTy(1) &&
         (Info.Name.Base == "operator==" || Info.Name.Base == "operator!=") &&
         F.getName().contains("basic_string") &&
         !has(Info.All, Traits::Gpu | Traits::Waits | Traits::Unknown);
}

/// The ways in which a question gets its answer are too many to keep, so one
/// symbol stands for that answer while the bytes stay the same.
void keepAnswer(Machine &M, Outcome &End, const FunctionInfo &Info,
                llvm::ArrayRef<Value> Arguments) {
  if (End.Threw || End.After.Path.truth(End.Result))
    return;
  Digest Key(Value::Choice);
  bool Vague = false;
  for (const Value &Argument : Arguments) {
    Key.add(Argument);
    Vague |= !Argument.isAddress() || Argument.Symbol;
  }
  for (const Value &Address : M.Mem.reachable(End.After, Arguments))
    Key.add(M.Mem.object(End.After, Address.Base).Version);
  End.Result = Arithmetic(M.Values, End.After.Path)
                   .binary(llvm::Instruction::Xor,
                           Vague ? M.Values.forgotten(Key, {0, 1})
                                 : M.Values.derived(Key, {0, 1}),
                           Value::constant(Info.Name.Base == "operator!="), 1);
}

Outcomes callBody(Machine &M, State S, const llvm::Function &F,
                  FunctionInfo &Info, llvm::ArrayRef<Value> Arguments) {
  if (M.Stack.depth() > MaxStackDepth) {
    abandonCall(M, S, F, Arguments, "calls are nested too deeply");
    return passOver(M, std::move(S));
  }
  const FunctionBody &Body = FunctionBody::of(F, Info);
  if (Body.Summarizing)
    return {};
  if (Body.Active > 0 && !isSystem(F) &&
      M.Steps - Body.FirstStep > M.Options.Budget / RecursionShare) {
    abandonCall(M, S, F, Arguments, "it has used its share of the budget");
    return passOver(M, std::move(S));
  }
  // Library templates such as `std::function` recur without any recursion.
  const bool Decided = M.Forks == Body.FirstFork || isSystem(F);
  const bool Shallow =
      Body.Active < 3 || (Decided && Body.Active < MaxRecursion &&
                          M.Steps - Body.FirstStep < MaxRecursionSteps);
  if (!Shallow)
    return summarizeRecursion(M, std::move(S), F, Info, Arguments);
  if (trySkipping(M, S, F, Arguments))
    return passOver(M, std::move(S));
  Outcomes Ends = interpret(M, std::move(S), F, Info, Arguments);
  if (isQuestion(F, Info))
    for (Outcome &End : Ends)
      keepAnswer(M, End, Info, Arguments);
  return Ends;
}

/// Runs `Each` on a copy of `S` for every alternative of `Choice`.
Outcomes split(Machine &M, const State &S, const Value &Choice,
               llvm::function_ref<Outcomes(State, const Value &)> Each) {
  ++M.Forks;
  Outcomes Result;
  for (unsigned I : S.Path.feasible(Choice)) {
    State Case = S;
    if (Case.Path.assume(Value::symbol(Choice.Symbol), Range::exactly(I)))
      for (Outcome &End :
           Each(std::move(Case), M.Values.alternatives(Choice)[I]))
        addOutcome(M, Result, std::move(End));
  }
  return Result;
}

Outcomes callRow(Machine &M, State S, const llvm::Function &F,
                 const FunctionInfo &Info, llvm::ArrayRef<Value> Arguments,
                 const llvm::CallBase *Site) {
  llvm::SmallVector<Value, 8> Known(Arguments);
  for (Value &Argument : Known) {
    if (Argument.Is != Value::Choice || !has(Info.Own, Traits::Gpu))
      continue;
    // A stream, a flag or a buffer that differs by path gives each its own
    // state.
    const llvm::SmallVector<Value, 4> Cases = S.Path.alternatives(Argument);
    if (Cases.size() == 1) {
      Argument = Cases.front();
    } else if (M.Values.info(Argument.Symbol).Exact &&
               (M.Values.holdsAddress(Argument) ||
                Info.Model->has(libraries::Role::Flags) ||
                Info.Model->has(libraries::Role::Direction))) {
      const Value Choice = Argument;
      const bool Sorted = M.mayHaveSorted(S, Choice);
      return split(M, S, Choice, [&](State Case, const Value &One) {
        // A buffer is null when it is empty, which the program may rule out.
        const llvm::SaveAndRestore<bool> Guess(
            M.Guessing, M.Guessing || Sorted ||
                            (One.isNull() && M.Values.holdsAddress(Choice)));
        Argument = One;
        return callRow(M, std::move(Case), F, Info, Known, Site);
      });
    }
  }
  if (has(Info.Own, Traits::Gpu | Traits::Concurrent))
    ++M.Effects;
  return callDescribed(M, std::move(S), F, Known, Site);
}

} // namespace

Outcomes call(Machine &M, State S, const Value &Callee,
              llvm::ArrayRef<Value> Arguments, const llvm::CallBase *Site) {
  if (M.exhausted())
    return {};
  if (Callee.Is == Value::Choice)
    return split(M, S, Callee, [&](State Case, const Value &One) {
      return One.defined() ? call(M, std::move(Case), One, Arguments, Site)
                           : Outcomes();
    });
  if (Callee.isNull())
    return {};
  const auto *F =
      llvm::dyn_cast_or_null<llvm::Function>(M.Mem.declarationOf(Callee));
  if (!F)
    return callUnknown(M, std::move(S), nullptr, Arguments, Site);
  if (F->isIntrinsic())
    return callIntrinsic(M, std::move(S), *Site, Arguments);
  FunctionInfo &Info = M.Code[*F];
  if (Info.Model)
    return callRow(M, std::move(S), *F, Info, Arguments, Site);
  if (F->isDeclaration() || F->hasFnAttribute(attr::Skipped))
    return callUnknown(M, std::move(S), F, Arguments, Site);
  return callBody(M, std::move(S), *F, Info, Arguments);
}

} // namespace umguard
