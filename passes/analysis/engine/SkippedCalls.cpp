#include "passes/analysis/engine/SkippedCalls.h"

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/analysis/events/DeviceUses.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/GlobalVariable.h"

namespace umguard {

namespace {

/// All that a call can read or write.
llvm::SmallVector<Value> reachedBy(Engine &E, const State &S,
                                   const Invocation &Call) {
  return E.memory().reachable(S, rootsOf(E, S, Call));
}

class SkippedCall {
public:
  SkippedCall(Engine &E, const State &S, const Invocation &Call)
      : E(E), Mem(E.memory()), S(S), Callee(*Call.Callee),
        Info(E.functions()[Callee]), Summary(E.program().Pending[Callee]),
        Busy(gpuMayBeBusy(E.stack(), S)), Reached(reachedBy(E, S, Call)) {}

  /// For a callee that cannot reach CUDA: whether it can neither meet pending
  /// work nor move a pointer that matters.
  bool isIrrelevant() const {
    if ((Busy && has(Info.All, Traits::Unknown | Traits::Concurrent)) ||
        (Summary.Exposed != Queues::None &&
         (!S.gpu().pending().empty() || E.stack().enclosing().HostFunction ||
          othersMayLaunch(E, S))))
      return false;
    if (reaches(ObjectKind::Managed))
      return !Busy && !movesPointers() && !E.observers().needEveryAccess();
    return !movesPointers() ||
           !(reaches(ObjectKind::Stream) || reaches(ObjectKind::Handle));
  }

  /// For one that can: whether it leaves the GPU and the pointers as it found
  /// them, and has been run on these very objects before. Then running it again
  /// would show the rules nothing new.
  bool repeatsItself(CallRecord &Record) const {
    constexpr Traits ChangesState =
        Traits::Allocates | Traits::Frees | Traits::Attaches | Traits::Hints |
        Traits::Captures | Traits::Concurrent | Traits::Unknown;
    if (Busy || Summary.HoldsCandidates || !Summary.Return.queued().empty() ||
        !Summary.Unwind.queued().empty() || has(Info.All, ChangesState) ||
        movesPointers())
      return false;
    Digest Situation(currentDevice(Mem, S));
    for (const Value &Address : Reached) {
      const ObjectState &Object = Mem.object(S, Address.Base);
      const Attachment To = S.gpu().attachment(Mem.managed(Address.Base));
      Situation.add(Digest(Address.Base, Object.Freed, Object.Discarded.empty(),
                           Object.Registered, static_cast<int>(To.Kind),
                           To.Owner));
    }
    return !Record.Situations.insert(Situation.key()).second;
  }

  /// Forgets the result, and the numbers that the call may have written.
  Outcomes passOver() {
    if (Info.IsFatal || (Info.GivesUp && !E.stack().isInsideTry())) {
      E.observers().announce(&Observer::onExit, S, ExitKind::Failure);
      return {};
    }
    ++E.tally().Summaries;
    E.tally().Inputs += has(Info.All, Traits::ReadsInput);
    if (has(Info.All, Traits::Writes)) {
      for (const Value &Address : Reached)
        forgetNumbers(Address.Base);
      S.Path.beginEpoch();
    }
    return {{std::move(S),
             Mem.values().forgotten(Digest(Mem.values().freshSymbol()))}};
  }

  /// Also says what was not checked, and applies the first tier's summary.
  Outcomes abandon(Limit Why) {
    E.observers().announce(&Observer::onSkippedCode, S, Callee, Busy);
    // An order of calls is checked only for accesses beside pending work.
    if (E.stack().enclosing().CallOrder.empty())
      reportOtherRules(Why);
    if (has(Info.All, Traits::Gpu) || reaches(ObjectKind::Managed)) {
      E.gaps().notePathsMissing();
      Mem.escape(S, Reached);
    }
    if (has(Info.All, Traits::Gpu))
      applySummary();
    if (has(Info.All, Traits::StoresPointers))
      for (const Value &Address : Reached)
        Mem.info(Address.Base).MayBeReplaced = true;
    return passOver();
  }

private:
  /// The ledger answers for accesses beside pending work. This is whether the
  /// call could be faulty in another way, by what it does or by what it can
  /// reach.
  bool mayBreakOtherRules() const {
    if (has(Info.All, Traits::Attaches | Traits::Spawns | Traits::Captures) ||
        (has(Info.All, Traits::MayLaunchPageable) &&
         !E.calls().reached(Callee)) ||
        (Busy && has(Info.All, Traits::Concurrent)) ||
        (S.gpu().capturing() && has(Info.All, Traits::MakesManaged)))
      return true;
    return llvm::any_of(Reached, [&](const Value &Address) {
      return Mem.kind(Address.Base) == ObjectKind::Managed &&
             (!Mem.object(S, Address.Base).Discarded.empty() ||
              (has(Info.All, Traits::Launches | Traits::Copies) &&
               S.gpu().attachment(Mem.managed(Address.Base)).Kind !=
                   AttachKind::Global));
    });
  }

  void reportOtherRules(Limit Why) {
    if (mayBreakOtherRules())
      reportGap(Why);
    else if (reachesFreed() ||
             has(Info.All, Traits::Hints | Traits::MayLaunchPageable) ||
             (has(Info.All, Traits::Frees) && reaches(ObjectKind::Managed)))
      E.gaps().noteUnfollowedFree(quoted(Info.Name.Qualified));
  }

  bool reachesFreed() const {
    return llvm::any_of(Reached, [&](const Value &Address) {
      return Mem.kind(Address.Base) == ObjectKind::Managed &&
             S.Path.constant(Mem.object(S, Address.Base).Freed) == 1;
    });
  }

  bool reaches(ObjectKind Kind) const {
    return includesKind(Mem, Reached, Kind);
  }

  bool movesPointers() const {
    return has(Info.All, Traits::StoresPointers) ||
           Callee.getReturnType()->isPointerTy() ||
           Callee.getReturnType()->isAggregateType();
  }

  void forgetNumbers(ObjectId Object) {
    if (Mem.kind(Object) >= ObjectKind::Function || Mem.isConstant(Object))
      return;
    if (const auto *Variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(
            Mem.info(Object).Declaration);
        Variable && E.functions().variables().isOnlyRead(*Variable, Callee))
      return;
    const ValueTable &Values = Mem.values();
    if (const Contents &Old = Mem.object(S, Object).Bytes;
        Values.isForgotten(Old.Fill) &&
        llvm::all_of(Old.Cells, [&](const Cell &C) {
          return Values.holdsAddress(C.Content);
        }))
      return;
    Contents &Bytes = Mem.editBytes(S, Object);
    Bytes.forgetNumbers(Mem.values());
    Bytes.Fill = forgottenBytes(Mem.values());
  }

  void reportGap(Limit Cap) {
    const std::string Start =
        quoted(Info.Name.Qualified) + " was not followed, because ";
    if (Cap == Limit::CallDepth)
      E.gaps().add(GapKind::Limit, Start + "calls are nested too deeply");
    else if (Cap == Limit::Recursion)
      E.gaps().add(GapKind::Limit, Start + "its recursion goes too deep");
    else
      E.gaps().add(GapKind::Budget,
                   Start + "it has used its share of the budget");
  }

  /// It may have waited for what was pending, and may leave work of its own.
  void applySummary() {
    if (!S.gpu().pending().empty()) {
      if (Summary.Return.reached() &&
          !overlap(Summary.Return.inherited(),
                   Queues::Default | Queues::Created))
        S.editGpu().synchronizeDevice(currentDevice(Mem, S));
      S.editGpu().doubtAll();
    }
    for (const QueuedWork &Left : Summary.Return.queued()) {
      const Value Handle = Left.In == Queues::Default
                               ? Value::constant(0)
                               : Mem.values().derived(Digest(&Callee));
      GpuWork What{.Is = GpuWork::Skipped,
                   .Name = Info.Name.Qualified,
                   .AllTargetsKnown = false,
                   .MayBlock = true};
      addReachable(Mem, E.stack(), S, Reached, What.Uses);
      E.queue().submit(
          S, What,
          resolveStream(Mem, E.stack(), S, Handle, /*PerThread=*/false));
    }
  }

  Engine &E;
  Memory &Mem;
  State S;
  const llvm::Function &Callee;
  const FunctionInfo &Info;
  const PendingSummary &Summary;
  const bool Busy;
  const llvm::SmallVector<Value> Reached;
};

/// Whether a library's function is called deep inside a long computation that
/// cannot reach CUDA, as in compiling a regular expression.
bool isInLongComputation(Engine &E, const llvm::Function &Callee) {
  const std::optional<std::uint64_t> Since =
      E.stack().enclosing().HostOnlySince;
  return Since && isSystem(Callee) &&
         E.budget().exceeds(Limit::HostOnlySteps, E.budget().spent() - *Since);
}

/// Whether running `Callee` would only repeat a verdict: it holds no candidate,
/// and has already been seen beside pending work if there is any now. A small
/// allocator is never settled, since every access to what it returns would be
/// in doubt, and nor is the first call of a large one.
bool isSettled(Engine &E, const State &S, const llvm::Function &Callee,
               const CallRecord &Record) {
  const Traits All = E.functions()[Callee].All;
  const PendingSummary &Summary = E.program().Pending[Callee];
  if (has(All, Traits::Allocates) && Record.Completed &&
      Record.Cost / Record.Completed < most(Limit::SmallCall))
    return false;
  if (!Record.Completed && has(All, Traits::MakesManaged) &&
      (Callee.getReturnType()->isPointerTy() || Callee.hasStructRetAttr()))
    return false;
  return !Summary.HoldsCandidates && Summary.Return.queued().empty() &&
         !has(All, Traits::Attaches | Traits::Spawns | Traits::Captures) &&
         (Record.Completed > 1 || !has(All, Traits::MayLaunchPageable)) &&
         (Record.Completed || !has(All, Traits::Hints)) &&
         (!gpuMayBeBusy(E.stack(), S) ||
          (Record.WhileBusy > 0 &&
           !has(All,
                Traits::Synchronizes | Traits::Concurrent | Traits::Unknown)));
}

/// Whether the call reports a fatal error, as an earlier one did that
/// could see the same. Its backtrace need not be printed again.
bool failsAgain(Engine &E, const State &S, const Invocation &Call,
                CallRecord &Record) {
  if (has(E.functions()[*Call.Callee].All, Traits::Launches) ||
      (Record.HasThrown && E.stack().isInsideTry()))
    return false;
  Memory &Mem = E.memory();
  Digest Situation(gpuMayBeBusy(E.stack(), S));
  for (const Value &Argument : Call.Arguments)
    Situation.add(Argument);
  // One that may return can decide so by anything that it can read.
  const llvm::SmallVector<Value> Read = E.functions()[*Call.Callee].IsFatal
                                            ? llvm::to_vector(Call.Arguments)
                                            : reachedBy(E, S, Call);
  for (const Value &Address : Read)
    if (Address.isAddress())
      Situation.add(Mem.object(S, Address.Base).Version);
  return !Record.Situations.insert(Situation.key()).second;
}

/// The steps that a call is likely to take: those of earlier ones, or else one
/// for each instruction that it can reach.
std::uint64_t expectedCost(const FunctionInfo &Info, const CallRecord &Record) {
  return Record.Completed ? Record.Cost / Record.Completed : Info.Size;
}

/// A program that is too large for the budget must still be run to its end. So
/// the rest of the budget goes first to calls that hold candidates, and at last
/// only to small ones.
std::optional<Outcomes> skipToFinish(Engine &E, const State &S,
                                     const Invocation &Call,
                                     const CallRecord &Record) {
  Budget &Steps = E.budget();
  if (Steps.spent() < Steps.share(Limit::ClearedShare) || !Call.Site ||
      isSystem(*Call.Callee) || (Record.Completed && !Record.HasReturned) ||
      expectedCost(E.functions()[*Call.Callee], Record) <
          most(Limit::SmallCall))
    return std::nullopt;
  const bool IsLast =
      Steps.spent() + Steps.share(Limit::FinishingShare) > Steps.total();
  if (!IsLast && !isSettled(E, S, *Call.Callee, Record))
    return std::nullopt;
  const Limit Why = IsLast ? Limit::FinishingShare : Limit::ClearedShare;
  Steps.pass(Why);
  return abandonCall(E, S, Call, Why);
}

} // namespace

llvm::SmallVector<Value> rootsOf(Engine &E, const State &S,
                                 const Invocation &Call) {
  llvm::SmallVector<Value> Roots(Call.Arguments);
  for (const llvm::GlobalVariable *Variable :
       E.functions().variables().reachedBy(*Call.Callee))
    Roots.push_back(E.memory().valueOf(*Variable, S.Path));
  return Roots;
}

Outcomes abandonCall(Engine &E, const State &S, const Invocation &Call,
                     Limit Why) {
  return SkippedCall(E, S, Call).abandon(Why);
}

std::optional<Outcomes> skipIfIrrelevant(Engine &E, const State &S,
                                         const Invocation &Call) {
  if (has(E.functions()[*Call.Callee].All, Traits::Gpu | Traits::Spawns))
    return std::nullopt;
  SkippedCall Skipped(E, S, Call);
  return Skipped.isIrrelevant() ? std::optional(Skipped.passOver())
                                : std::nullopt;
}

std::optional<Outcomes>
trySkippingAll(Engine &E, const State &S, const Invocation &Call,
               llvm::ArrayRef<const llvm::Function *> Targets) {
  Outcomes Result{{S, {}}};
  for (const llvm::Function *Target : Targets) {
    if (has(E.functions()[*Target].All,
            Traits::Gpu | Traits::Concurrent | Traits::Unknown))
      return std::nullopt;
    SkippedCall Skipped(E, Result.front().After,
                        {Target, Call.Arguments, Call.Site});
    if (!Skipped.isIrrelevant())
      return std::nullopt;
    if (Outcomes After = Skipped.passOver(); !After.empty())
      Result = std::move(After);
  }
  return Result;
}

/// Passes over a call that earlier ones have shown to be costly.
static std::optional<Outcomes> skipCostly(Engine &E, const State &S,
                                          const Invocation &Call,
                                          CallRecord &Record) {
  Budget &Steps = E.budget();
  const bool UsesGpu =
      has(E.functions()[*Call.Callee].All, Traits::Gpu | Traits::Spawns);
  const bool IsSlow = Record.Completed &&
                      Record.Cost / Record.Completed >= most(Limit::CostlyCall);
  if (!IsSlow && (Record.Completed || !isInLongComputation(E, *Call.Callee)))
    return std::nullopt;

  // No one function may use up the budget of the whole program.
  const Limit Share =
      UsesGpu ? Limit::GpuFunctionShare : Limit::HostFunctionShare;
  const bool OverShare =
      Record.Completed > 1 && Record.Cost > Steps.share(Share);
  // To pass over a call is to return from it, which this function never has.
  if (Record.Completed && !Record.HasReturned && !OverShare) {
    if (!failsAgain(E, S, Call, Record))
      return std::nullopt;
    Steps.pass(Limit::CostlyCall);
    State Ending = S;
    E.observers().announce(&Observer::onExit, Ending, ExitKind::Failure);
    return Outcomes();
  }
  // A trace is worth some waiting, as edits cannot be placed without all of it.
  const bool IsPatient = E.observers().needEveryAccess() &&
                         Record.Completed < most(Limit::TracedRepeats);
  const bool MayRepeat =
      UsesGpu &&
      Steps.spent() > (IsPatient ? Steps.share(Limit::HostFunctionShare)
                                 : most(Limit::WarmUp));
  const bool MayBeIrrelevant =
      !UsesGpu && (Record.Cost >= most(Limit::CostlyFunction) ||
                   isInLongComputation(E, *Call.Callee));
  // In a large program, what the first tier has cleared is run only a few
  // times.
  const bool IsLarge = Steps.spent() > Steps.share(Limit::HostFunctionShare) &&
                       Record.Cost >= most(Limit::CostlyFunction);
  if (!OverShare && !MayRepeat && !MayBeIrrelevant && !IsLarge)
    return std::nullopt;

  SkippedCall Skipped(E, S, Call);
  if (UsesGpu ? Skipped.repeatsItself(Record) : Skipped.isIrrelevant()) {
    Steps.pass(UsesGpu ? Limit::WarmUp : Limit::CostlyFunction);
    if (UsesGpu)
      E.gaps().notePathsMissing();
    return Skipped.passOver();
  }
  if (!OverShare && !(IsLarge && isSettled(E, S, *Call.Callee, Record)))
    return std::nullopt;
  Steps.pass(Share);
  return Skipped.abandon(Share);
}

std::optional<Outcomes> trySkipping(Engine &E, const State &S,
                                    const Invocation &Call,
                                    CallRecord &Record) {
  // One ordinary run is sought, and how a program reports its end adds nothing.
  if (const FunctionInfo &Info = E.functions()[*Call.Callee];
      E.options().PlainStart && Call.Site && Info.GivesUp &&
      !E.stack().isInsideTry() && !gpuMayBeBusy(E.stack(), S))
    return SkippedCall(E, S, Call).passOver();
  if (std::optional<Outcomes> Skipped = skipCostly(E, S, Call, Record))
    return Skipped;
  return skipToFinish(E, S, Call, Record);
}

} // namespace umguard
