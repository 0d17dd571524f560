#include "passes/check/Check.h"

#include "passes/api/DescribedCalls.h"
#include "passes/check/Run.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/rules/AllRules.h"

#include "llvm/ADT/STLExtras.h"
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
  std::ranges::sort(Into.Findings, {}, lineAndRule);
  llvm::sort(Into.Gaps);
}

struct Attempt {
  RunResult Last;
  bool Exhausted = false;

  Report &results() { return Last.Analysis.Results; }
};

/// A call that fails fatally hides all that follows it, so the program is run
/// again with that call taken to succeed, until no new one turns up.
Attempt runPastFatalCalls(const PreparedProgram &Input,
                          const AnalysisOptions &Options, bool AllFootprints) {
  EngineOptions Mode{targetOf(Options), AllFootprints};
  Budget Steps(Options.Budget, Options.StopAt);
  Report Earlier;
  while (true) {
    RunResult Now = runOnce(Input, Options, Mode, Steps);
    copyResultsAt(Mode.AssumedToSucceed, Earlier, Now.Analysis.Results);
    const std::size_t Known = Mode.AssumedToSucceed.size();
    Mode.AssumedToSucceed.merge(Now.FatalCalls);
    if (Mode.AssumedToSucceed.size() == Known || Steps.exhausted())
      return {std::move(Now), Steps.exhausted()};
    Earlier = std::move(Now.Analysis.Results);
  }
}

/// Footprints are paid for only once there is a finding that they could refute.
/// Then only what both runs find is reported.
AnalysisResult runAndConfirm(const PreparedProgram &Input,
                             const AnalysisOptions &Options) {
  Attempt Quick = runPastFatalCalls(Input, Options, /*AllFootprints=*/false);
  if (Quick.results().Findings.empty() || !Quick.Last.LostNumbers ||
      Quick.Exhausted)
    return std::move(Quick.Last.Analysis);
  Attempt Precise = runPastFatalCalls(Input, Options, /*AllFootprints=*/true);
  if (Precise.Exhausted ||
      llvm::all_of(Quick.results().Findings, [&](const Finding &F) {
        return reports(Precise.results(), F);
      }))
    return std::move(Quick.Last.Analysis);
  std::erase_if(Precise.results().Findings,
                [&](const Finding &F) { return !reports(Quick.results(), F); });
  return std::move(Precise.Last.Analysis);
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

AnalysisResult analyze(Program &P, const AnalysisOptions &Options) {
  const libraries::Catalog Descriptions(Options.Libraries);
  const Functions Summaries(P.host(), Descriptions);
  FunctionBodies Bodies;
  FootprintCache Footprints(P);
  AnalysisResult Result = runAndConfirm(
      {P.host(), Summaries, Bodies, Footprints, callDescribed}, Options);
  if (std::optional<Gap> Hidden = findHiddenGpuUse(P.host(), Summaries))
    Result.Results.Gaps.push_back(std::move(*Hidden));
  return Result;
}

bool checksFully(Rule Id, const AnalysisOptions &Options) {
  const RuleDefinition &Definition = definitionOf(Id);
  return Definition.AppliesTo(targetOf(Options)) &&
         Definition.IsComplete(targetOf(Options));
}

} // namespace umguard
