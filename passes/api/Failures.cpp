// Correct calls that fail, in programs that recover from that or clean up.

#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/api/Effects.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/Instructions.h"

namespace umguard::api {
namespace {

/// Whether the latest call that could fail did.
struct LatestFailure : PathFact {
  Value Failed;

  bool operator==(const LatestFailure &) const = default;
};

struct FreedInRecovery : PathFact {
  bool Freed = false;

  static constexpr bool KeepsPathsApart = true;
  bool operator==(const FreedInRecovery &) const = default;
};

bool returnsStatus(const Call &C) {
  return C.Site && C.Site->getType()->isIntegerTy(32) &&
         C.Described.usesGpu() &&
         C.Described.Returns == libraries::Returned::Zero;
}

/// The error that a correct call is most likely to return, having done nothing.
std::optional<std::int64_t> usualError(const Call &C) {
  using libraries::Handler;
  const libraries::Description &D = C.Described;
  if (D.FailsWith)
    return D.FailsWith;
  if (D.Launches && D.has(Role::Kernel))
    return InvalidConfiguration;
  if (D.Allocates != libraries::Resource::None ||
      D.HandledBy == Handler::InstantiateGraph ||
      (D.HandledBy == Handler::RegisterHost && D.has(Role::Size)))
    return OutOfMemory;
  if (D.HandledBy == Handler::CountDevices)
    return NoDevice;
  if (D.HandledBy == Handler::SetDevice &&
      C.number(Role::Device).value_or(0) > 0)
    return InvalidDevice;
  return std::nullopt;
}

/// The index of the argument that receives the result.
std::size_t outputOf(const Call &C) {
  return C.Described.HandledBy == libraries::Handler::CountDevices
             ? 0
             : C.index(Role::Allocated);
}

enum class Cause : std::uint8_t { Usual, Crash, Rare };

/// A truth value. If the cause is rare, the solver takes it for false unless
/// nothing else leads to a fault, which is then a gap.
Value whetherItFails(ValueTable &Values, Cause Why) {
  const Value Fails = Values.unknown({0, 1});
  if (Why != Cause::Rare)
    return Fails;
  return Values.compute({.Opcode = Definition::UnlessExtreme,
                         .A = Value::constant(0),
                         .B = Fails,
                         .Detail = Definition::RareFailure},
                        {0, 1});
}

/// In a framework these paths would outnumber all others, so it gets a gap.
bool followsRareFailure(Call &C) {
  if (!C.E.budget().exceeds(Limit::FunctionsWithRareFailures,
                            C.E.functions().usersOfGpu()))
    return true;
  C.E.gaps().add(GapKind::Limit, "this call seldom fails, and what the program "
                                 "does then was not followed");
  return false;
}

/// A size that the input chooses may be too much for the host. That matters if
/// the program can notice it, and so skip the wait for work that is pending.
void alsoRunOutOfMemory(Call &C) {
  using libraries::Handler;
  if (C.S.gpu().pending().empty() || !C.Site ||
      !C.Site->getType()->isPointerTy() || C.E.options().PlainStart ||
      C.S.Path.range(C.byteCount()).high() < INT32_MAX)
    return;
  const bool Throws = llvm::is_contained({Handler::New, Handler::NewArray},
                                         C.Described.HandledBy) &&
                      !C.Site->doesNotThrow();
  if (Throws
          ? !C.E.stack().isInsideTry()
          : !isUserCode(*C.Site->getFunction()) ||
                llvm::none_of(C.Site->users(), llvm::IsaPred<llvm::ICmpInst>))
    return;
  if (!followsRareFailure(C))
    return;
  const Value Fails = whetherItFails(C.Values, Cause::Rare);
  State Failed = C.S;
  std::ignore = Failed.Path.assumeTruth(Fails, true);
  std::ignore = C.S.Path.assumeTruth(Fails, false);
  C.alsoEnd(Throws ? throwStandard(C.E, std::move(Failed), "_ZTISt9bad_alloc")
                   : Outcomes{{std::move(Failed), Value::constant(0)}});
}

/// Adds an outcome for each error that is worth following, and lets `Fail`
/// give it the effects of that failure.
void addFailures(Call &C, std::int64_t Usual, Cause Why,
                 llvm::function_ref<void(State &)> Fail) {
  const bool MayRecover = Why != Cause::Crash;
  if (!returnsStatus(C) || C.E.options().PlainStart ||
      C.S.Facts.get<GivingUp>().Until)
    return;
  for (const Recoveries::Handling &Way :
       C.E.recoveries().handlings(Usual, C.operand(outputOf(C)),
                                  MayRecover && !C.S.gpu().pending().empty())) {
    const bool Recovers = MayRecover && Way.Recovers;
    if (!Recovers && !Way.CleansUpIn)
      continue;
    if (Why == Cause::Rare && !followsRareFailure(C))
      return;
    // One test of one number tells the two apart, even after they have merged.
    const Value Fails = whetherItFails(C.Values, Why);
    State &Failed = C.alsoReturn(Value::constant(Way.Error));
    Failed.Facts.set(LatestFailure{{}, Fails});
    std::ignore = Failed.Path.assumeTruth(Fails, true);
    // The many ways to give up can merge, unless each keeps its own error.
    if (Recovers || !C.resultIsUsed())
      C.setLastError(Failed, Way.Error);
    if (Recovers)
      C.S.Facts.set(LatestFailure{{}, Fails});
    else
      Failed.Facts.set(GivingUp{{}, Way.CleansUpIn});
    std::ignore = C.S.Path.assumeTruth(Fails, false);
    Fail(Failed);
  }
}

/// Whether the call waits for GPU work, and so learns if a kernel has crashed.
bool mayReportCrash(const libraries::Description &D) {
  return D.Syncs != libraries::Wait::None &&
         D.SyncsWhen != libraries::Certainty::OnSuccess && !D.has(Role::Freed);
}

} // namespace

/// A call that fails does nothing, and leaves 0 as its result. A crash ends all
/// pending work, and no later call can succeed. A correct free, the calls that
/// the compiler or our own headers add, and those that only fetch an error have
/// no failures of their own.
void alsoFailIfHandled(Call &C) {
  if (C.Described.Allocates == libraries::Resource::Host)
    alsoRunOutOfMemory(C);
  else if (const std::optional<std::int64_t> Error = usualError(C))
    addFailures(C, *Error, Cause::Usual, [&](State &Failed) {
      C.Mem.store(Failed, C.at(outputOf(C)), Value::constant(0),
                  *Error == NoDevice ? 4 : PointerSize);
    });
  else if (mayReportCrash(C.Described))
    addFailures(C, LaunchFailure, Cause::Crash, [](State &Failed) {
      Failed.editGpu().assumeComplete([](const Work &) { return true; });
    });
  else if (!C.Described.ReadsLastError && !C.has(Role::Freed) &&
           !C.Callee.getName().starts_with("__") && C.Site &&
           !C.E.functions()[*C.Site->getFunction()].isOurs())
    addFailures(C, InvalidValue, Cause::Rare, [](State &) {});
}

void noteFreeInRecovery(Call &C) {
  if (C.S.Path.truth(C.S.Facts.get<LatestFailure>().Failed) == true)
    C.S.Facts.set(FreedInRecovery{{}, true});
}

} // namespace umguard::api
