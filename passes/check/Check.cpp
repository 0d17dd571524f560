#include "passes/check/Check.h"

#include "passes/api/DescribedCalls.h"
#include "passes/check/AccessCounts.h"
#include "passes/check/Ledger.h"
#include "passes/check/OpenCandidates.h"
#include "passes/check/Run.h"
#include "passes/check/SingleRuns.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/rules/AllRules.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace umguard {

namespace {

Target targetOf(const AnalysisOptions &Options) {
  return {Options.Target, Options.Strict, Options.GpuMemory};
}

auto lineAndRule(const Finding &F) {
  return std::tie(F.Loc.File, F.Loc.Line, F.Id);
}

bool reports(const Report &In, const Finding &Wanted) {
  return llvm::any_of(In.Findings, [&](const Finding &F) {
    return lineAndRule(F) == lineAndRule(Wanted);
  });
}

/// Adds what `From` says about the places `At`.
void copyResultsAt(const std::set<Location> &At, const Report &From,
                   Report &Into) {
  for (const Finding &F : From.Findings)
    if (At.contains(F.Loc) && !reports(Into, F))
      Into.Findings.push_back(F);
  for (const Gap &G : From.Gaps)
    if (At.contains(G.Loc) && !llvm::is_contained(Into.Gaps, G))
      Into.Gaps.push_back(G);
}

struct Attempt {
  RunResult Last;
  bool Exhausted = false;

  Report &results() { return Last.Analysis.Results; }
};

/// A call that fails fatally hides all that follows it, so the program is run
/// again with that call taken to succeed, until no new one turns up.
Attempt runPastFatalCalls(const PreparedProgram &Input,
                          const AnalysisOptions &Options, EngineOptions Mode) {
  Budget Steps(Options.Budget, Options.StopAt);
  Report Earlier;
  std::uint64_t Total = 0;
  while (true) {
    const std::uint64_t Before = Steps.spent();
    RunResult Now = runOnce(Input, Options, Mode, Steps);
    Now.Analysis.Spent.Steps = Total += Steps.spent() - Before;
    copyResultsAt(Mode.AssumedToSucceed, Earlier, Now.Analysis.Results);
    // A second run of a large program is rougher than the first. That is too
    // much to pay for a failure that is in doubt, if other paths got past it.
    if (Now.MainReturned && Total > Steps.share(Limit::ClearedShare))
      std::erase_if(Now.FatalCalls, [&](const Location &Call) {
        return llvm::none_of(Now.Analysis.Results.Findings,
                             [&](const Finding &F) { return F.Loc == Call; });
      });
    const std::size_t Known = Mode.AssumedToSucceed.size();
    Mode.AssumedToSucceed.merge(Now.FatalCalls);
    if (Mode.AssumedToSucceed.size() == Known || Steps.exhausted())
      return {std::move(Now), Steps.exhausted()};
    Earlier = std::move(Now.Analysis.Results);
    if (Total < Options.Budget)
      Steps.beginRerun();
  }
}

/// Footprints are paid for only once there is a finding that they could refute.
/// Then only what both runs find is reported.
RunResult runAndConfirm(const PreparedProgram &Input,
                        const AnalysisOptions &Options, EngineOptions Mode) {
  Attempt Quick = runPastFatalCalls(Input, Options, Mode);
  Mode.AllFootprints = true;
  if (Quick.Last.NeedsAllFootprints && !Quick.Exhausted)
    return runPastFatalCalls(Input, Options, Mode).Last;
  if (Quick.results().Findings.empty() || !Quick.Last.LostNumbers ||
      Quick.Exhausted)
    return std::move(Quick.Last);
  Attempt Precise = runPastFatalCalls(Input, Options, Mode);
  if (Precise.Exhausted ||
      llvm::all_of(Quick.results().Findings, [&](const Finding &F) {
        return reports(Precise.results(), F);
      }))
    return std::move(Quick.Last);
  std::erase_if(Precise.results().Findings,
                [&](const Finding &F) { return !reports(Quick.results(), F); });
  return std::move(Precise.Last);
}

/// Adds the doubts of a run in which the `Unsettled` reads may give anything.
/// The first run has followed one schedule, so its findings stand.
void doubtSchedule(const PreparedProgram &Input, const AnalysisOptions &Options,
                   const Loads &Unsettled, Report &Into) {
  if (Unsettled.empty())
    return;
  Attempt Loose = runPastFatalCalls(
      Input, Options, {.Machine = targetOf(Options), .Unsettled = Unsettled});
  for (Finding &F : Loose.results().Findings)
    if (!reports(Into, F))
      Into.Gaps.push_back(
          {F.Loc, "depending on when another thread sets a flag, " + F.Message,
           GapKind::Undecided, std::move(F.Notes)});
  llvm::append_range(Into.Gaps, Loose.results().Gaps);
}

/// Turns into findings the undecided accesses that are faults in that run.
/// Returns the steps that it took.
std::uint64_t confirmOnOneRun(const PreparedProgram &Input,
                              const AnalysisOptions &Options,
                              const EngineOptions &Mode,
                              AnalysisResult &Result) {
  Report &Into = Result.Results;
  std::set<Location> Undecided;
  for (const Gap &G : Into.Gaps)
    if (G.Kind == GapKind::Undecided)
      Undecided.insert(G.Loc);
  for (const Finding &F : Into.Findings)
    Undecided.erase(F.Loc);
  if (Undecided.empty())
    return 0;
  RunResult Plain = runAndConfirm(Input, Options, Mode);
  std::vector<Finding> &Confirmed = Plain.Analysis.Results.Findings;
  std::erase_if(Confirmed,
                [&](const Finding &F) { return !Undecided.contains(F.Loc); });
  if (!Mode.Arguments.empty())
    for (Finding &F : Confirmed)
      F.Notes.push_back({F.Loc, "this happens with the arguments " +
                                    quoted(llvm::join(Mode.Arguments, " "))});
  llvm::append_range(Into.Findings, Confirmed);
  // A repair needs to know which work those accesses meet.
  if (!Confirmed.empty())
    trace::append(Result.Facts, std::move(Plain.Analysis.Facts));
  return Plain.Analysis.Spent.Steps;
}

/// Sorts the report, and leaves one verdict on each line: a finding answers a
/// gap that only says "undecided", and one such gap is enough.
void tidy(Report &R) {
  std::ranges::stable_sort(R.Findings, {}, lineAndRule);
  const auto Repeats = std::ranges::unique(R.Findings, {}, lineAndRule);
  R.Findings.erase(Repeats.begin(), Repeats.end());
  std::set<Location> Answered;
  for (const Finding &F : R.Findings)
    if (isAboutPendingWork(F.Id))
      Answered.insert({F.Loc.File, F.Loc.Line});
  std::set<Gap> Kept;
  for (Gap &G : R.Gaps)
    if (G.Kind != GapKind::Undecided ||
        Answered.insert({G.Loc.File, G.Loc.Line}).second)
      Kept.insert(std::move(G));
  R.Gaps.assign(Kept.begin(), Kept.end());
}

std::set<Location> accessLines(const PreparedProgram &Input) {
  std::set<Location> Lines;
  for (const llvm::Function &F : Input.Code)
    for (const llvm::Instruction *Access : accessesIn(Input.Pending, F)) {
      const Location Loc = locationOf(*Access);
      Lines.insert({Loc.File, Loc.Line});
    }
  return Lines;
}

/// A program with no CUDA call in view is not run. If it calls a function
/// without a body, that may hold them all.
std::optional<Gap> findHiddenGpuUse(const llvm::Module &Code,
                                    const Functions &Summaries) {
  if (has(Summaries.anywhere(), Traits::Gpu))
    return std::nullopt;
  for (const llvm::Function &Caller : Code)
    for (const llvm::Instruction &I : llvm::instructions(Caller)) {
      const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
      const llvm::Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee && isUserCode(Caller) &&
          has(Summaries[*Callee].Own, Traits::Unknown))
        return Gap{locationOf(I),
                   "no CUDA call is in view, and " +
                       quoted(Summaries[*Callee].Name.Qualified) +
                       " has no body to analyse; add its source, or describe "
                       "it under 'libraries' in .umguard.yaml",
                   GapKind::UnknownFunction};
    }
  return std::nullopt;
}

} // namespace

struct Analyzer::Shared {
  Shared(const llvm::Module &Code,
         llvm::ArrayRef<libraries::Description> Libraries)
      : Descriptions(Libraries), Summaries(Code, Descriptions) {}

  const libraries::Catalog Descriptions;
  const Functions Summaries;
  FunctionBodies Bodies;
};

Analyzer::Analyzer(Program &P, llvm::ArrayRef<libraries::Description> Libraries)
    : P(P), Common(std::make_unique<Shared>(P.host(), Libraries)) {}

Analyzer::~Analyzer() = default;

AnalysisResult Analyzer::analyze(const AnalysisOptions &Options) {
  const Functions &Summaries = Common->Summaries;
  const PendingWork Pending(P.host(), Summaries,
                            {Options.Strict, Options.Target.PageableAccess});
  // A race is judged by the kernel's code, which no earlier program has left.
  FootprintCache Footprints(P, targetOf(Options).Profile.ConcurrentAccess
                                   ? nullptr
                                   : Options.Footprints);
  const PreparedProgram Input{P.host(),       Summaries,  Pending,
                              Common->Bodies, Footprints, callDescribed};

  RunResult Whole = runAndConfirm(Input, Options, {targetOf(Options)});
  AnalysisResult Result = std::move(Whole.Analysis);
  doubtSchedule(Input, Options, Whole.Unsettled, Result.Results);
  settleCandidates(Input, Options, {targetOf(Options)}, Whole.OpenHolders,
                   Result.Results);
  // A costly run is repeated only if an access hangs on it, and it has given
  // the user no finding to go on.
  const std::uint64_t Cheap = Options.Budget / most(Limit::ClearedShare);
  const bool WasCheap = Result.Spent.Steps < Cheap;
  std::uint64_t Taken = 0;
  if (WasCheap || (Whole.LeftAccessOpen && Result.Results.Findings.empty()))
    for (const EngineOptions &Mode :
         singleRuns(Input, targetOf(Options), WasCheap))
      if (Taken <= Cheap / 4)
        Taken += confirmOnOneRun(Input, Options, Mode, Result);
  Result.AccessLines = accessLines(Input);
  if (std::optional<Gap> Hidden = findHiddenGpuUse(P.host(), Summaries))
    Result.Results.Gaps.push_back(std::move(*Hidden));
  tidy(Result.Results);
  return Result;
}

bool checksFully(Rule Id, const AnalysisOptions &Options) {
  const RuleDefinition &Definition = definitionOf(Id);
  return Definition.AppliesTo(targetOf(Options)) &&
         Definition.IsComplete(targetOf(Options));
}

} // namespace umguard
