#include "passes/check/Run.h"

#include "passes/analysis/engine/EntryPoints.h"
#include "passes/analysis/engine/PartialRun.h"
#include "passes/check/AccessCounts.h"
#include "passes/check/Ledger.h"
#include "passes/check/UnknownWork.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/rules/AllRules.h"
#include "passes/trace/TraceRecorder.h"

#include "llvm/IR/Module.h"

namespace umguard {

namespace {

/// Collects the places that the summary counts.
class SiteCounter final : public Observer {
public:
  SiteCounter(const llvm::Module &Code, const CallStack &Stack,
              AnalysisResult &Into)
      : Stack(Stack), Into(Into) {
    for (const llvm::GlobalVariable &Variable : Code.globals())
      if (Variable.hasAttribute(attr::ManagedVariable))
        Into.AllocationSites.insert(locationOf(Variable));
  }

  void onAllocation(ObservedPath, const std::string &, ObjectId) override {
    Into.AllocationSites.insert(Stack.location(Stack.here()));
  }
  void onSubmission(ObservedPath, const Submission &Work) override {
    if (Work.What.runsKernels())
      Into.LaunchSites.insert(Stack.location(Stack.here()));
  }

private:
  const CallStack &Stack;
  AnalysisResult &Into;
};

std::vector<Rule> rulesToRun(const AnalysisOptions &Options, const Target &On) {
  std::vector<Rule> Chosen;
  for (const RuleInfo &Info : allRules())
    if ((Info.OnByDefault ||
         llvm::is_contained(Options.OptionalRules, Info.Id)) &&
        definitionOf(Info.Id).AppliesTo(On))
      Chosen.push_back(Info.Id);
  return Chosen;
}

/// Whether there is a function without a body, or a callback that was not
/// followed. Those may use whatever the program has stored.
bool hasUnseenCode(Engine &E) {
  return E.callbacks().sawUnknownTarget() ||
         has(E.functions().anywhere(), Traits::Unknown) ||
         llvm::any_of(E.callbacks().handedOver(),
                      [&](const llvm::Value *Given) {
                        const auto *F = llvm::dyn_cast<llvm::Function>(Given);
                        return F && has(E.functions()[*F].All, Traits::Gpu);
                      });
}

trace::Trace takeTrace(Engine &E, TraceRecorder &Recorder) {
  trace::Trace Facts = std::move(Recorder.finish());
  Facts.Complete &= E.gaps().allPathsRun();
  if (!Facts.Allocations.empty() && hasUnseenCode(E))
    for (trace::Allocation &Memory : Facts.Allocations)
      Memory.BesideUnseenCode = true;
  return Facts;
}

bool reachedEntry(Engine &E) {
  const llvm::Module &Code = E.program().Code;
  if (const llvm::Function *Main = Code.getFunction("main");
      Main && !Main->isDeclaration())
    return !E.budget().exhausted() || E.calls().reached(*Main);
  return llvm::any_of(Code, [](const llvm::Function &F) {
    return !F.isDeclaration() && isUserCode(F);
  });
}

Effort measureEffort(Engine &E) {
  Effort Spent{E.budget().spent()};
  // The instances of a template may call each other, so they are not added up.
  for (const auto &[F, Record] : E.calls().records()) {
    std::uint64_t &Steps = Spent.StepsIn[E.functions()[*F].Name.Qualified];
    Steps = std::max(Steps, Record.Cost);
  }
  for (std::size_t Index = 0; Index < AllLimits.size(); ++Index)
    if (const auto Cap = static_cast<Limit>(Index); E.budget().timesPassed(Cap))
      Spent.Passed[Cap] = E.budget().timesPassed(Cap);
  return Spent;
}

} // namespace

RunResult runOnce(const PreparedProgram &Input, const AnalysisOptions &Options,
                  const EngineOptions &Mode, Budget &Steps,
                  const llvm::Function *Root) {
  RunResult Result;
  Engine E(Input, Mode, Steps);
  SiteCounter Sites(Input.Code, E.stack(), Result.Analysis);
  E.observers().add(Sites);
  Ledger Books(E);
  E.observers().add(Books);
  UnknownWork Strangers(E);
  E.observers().add(Strangers);

  const std::vector<Rule> Rules = rulesToRun(Options, Mode.Machine);
  std::optional<TraceRecorder> Recorder;
  const bool RuleNeedsTrace =
      llvm::any_of(Rules, [](Rule Id) { return definitionOf(Id).NeedsTrace; });
  if (Options.RecordTrace || RuleNeedsTrace)
    E.observers().add(
        Recorder.emplace(E.memory(), E.stack(),
                         RuleNeedsTrace ? trace::Detail() : Options.TraceDetail,
                         [&](const llvm::Instruction &I) {
                           return Input.Bodies.loopsAround(I);
                         }));

  Reporter Findings(E.stack(), E.observers(), E.solver());
  const RuleContext Context{Mode.Machine, E.memory(),
                            E.stack(),    E.works(),
                            Findings,     Recorder ? &*Recorder : nullptr};
  std::vector<std::unique_ptr<Checker>> Checkers;
  for (Rule Id : Rules)
    E.observers().add(
        *Checkers.emplace_back(definitionOf(Id).Create(Id, Context)));

  if (Root)
    runAlone(E, *Root);
  else if (has(Input.Summaries.anywhere(), Traits::Gpu))
    runProgram(E);
  if (Steps.exhausted())
    Books.noteUnfinished(Root);
  else
    Books.noteDeadEnds();
  Books.noteIdleThreads();
  for (const Gap &Open : Books.gaps())
    E.gaps().add(Open);
  Result.OpenHolders = Books.openHolders();
  Result.LeftAccessOpen =
      !Result.OpenHolders.empty() ||
      llvm::any_of(Findings.undecidedRules(), isAboutPendingWork);

  Result.Analysis.Results = Findings.take();
  llvm::append_range(Result.Analysis.Results.Gaps, E.gaps().gaps());
  if (Recorder)
    Result.Analysis.Facts = takeTrace(E, *Recorder);
  Result.Analysis.ReachedEntry = reachedEntry(E);
  Result.Analysis.Spent = measureEffort(E);
  Result.FatalCalls = Findings.fatalCalls();
  Result.Unsettled = E.sharedFlags().unsettled();
  const auto Main = E.calls().records().find(Input.Code.getFunction("main"));
  Result.MainReturned =
      Main != E.calls().records().end() && Main->second.HasReturned;
  Result.LostNumbers = E.kernels().lostNumbers();
  Result.NeedsAllFootprints = E.kernels().needsAllFootprints();
  return Result;
}

} // namespace umguard
