#include "passes/analysis/Analysis.h"

#include "passes/analysis/Calls.h"
#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace umguard {
namespace {

struct Attempt {
  AnalysisResult Result;
  bool CutCorners = false;
  bool Exhausted = false;
};

/// A program with no CUDA call in view is passed over. If it calls a function
/// without a body, that may hold them all.
void noteHiddenGpuUse(const llvm::Module &Host, Functions &Code, Report &Into) {
  for (const llvm::Function &Caller : Host)
    for (const llvm::Instruction &I : llvm::instructions(Caller)) {
      const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
      const llvm::Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || !Callee->isDeclaration() || !isUserCode(Caller) ||
          !has(Code[*Callee].Own, Traits::Unknown))
        continue;
      Into.Gaps.push_back(
          {locationOf(I),
           "no CUDA call is in view, and " +
               quoted(Code[*Callee].Name.Qualified) +
               " has no body to analyse; add its source, or describe "
               "it under 'libraries' in .umguard.yaml"});
      return;
    }
}

Attempt attempt(Program &P, const AnalysisOptions &Options,
                FootprintCache &Footprints, bool Thorough) {
  const libraries::Catalog Effects(Options.Libraries);
  // A fatal hint hides all that follows it, so the analysis starts again with
  // that hint taken to succeed.
  std::vector<Finding> FatalHints;
  std::uint64_t Steps = 0;
  while (true) {
    Functions Code(P.host(), Effects);
    Machine M(P, Code, Footprints, Options);
    M.Steps = Steps;
    M.Thorough = Thorough;
    for (const Finding &Known : FatalHints)
      M.Hints.Forgiven.insert(Known.Loc);
    if (has(Code.anywhere(), Traits::Gpu))
      runEntryPoints(M);

    checkSignalled(M);
    const bool MoreHints = M.Hints.report(M);
    AnalysisResult Result;
    Result.Facts = M.Trace.take();
    if (Options.PingPong)
      checkPingPong(Result.Facts, Options.Target, M.Log);
    for (const Finding &Known : FatalHints)
      M.Log.add(Known);
    Result.Results = M.Log.take();
    if (!has(Code.anywhere(), Traits::Gpu))
      noteHiddenGpuUse(P.host(), Code, Result.Results);
    if (!MoreHints || M.exhausted()) {
      Result.AllocationSites = std::move(M.AllocationSites);
      Result.LaunchSites = std::move(M.LaunchSites);
      return {std::move(Result), M.CutCorners, M.exhausted()};
    }
    FatalHints = std::move(Result.Results.Findings);
    std::erase_if(FatalHints,
                  [](const Finding &F) { return F.Id != Rule::UnguardedHint; });
    Steps = M.Steps;
  }
}

bool reports(const Attempt &In, const Finding &Wanted) {
  return llvm::any_of(In.Result.Results.Findings, [&](const Finding &F) {
    return F.Id == Wanted.Id && F.Loc.Line == Wanted.Loc.Line &&
           F.Loc.File == Wanted.Loc.File;
  });
}

} // namespace

AnalysisResult analyze(Program &P, const AnalysisOptions &Options) {
  FootprintCache Footprints(P);
  Attempt Quick = attempt(P, Options, Footprints, /*Thorough=*/false);
  // Precision is paid for only once there is a finding that it could refute.
  if (Quick.Result.Results.Findings.empty() || !Quick.CutCorners ||
      Quick.Exhausted)
    return std::move(Quick.Result);
  Attempt Second = attempt(P, Options, Footprints, /*Thorough=*/true);
  if (Second.Exhausted ||
      llvm::all_of(Quick.Result.Results.Findings,
                   [&](const Finding &F) { return reports(Second, F); }))
    return std::move(Quick.Result);
  std::erase_if(Second.Result.Results.Findings,
                [&](const Finding &F) { return !reports(Quick, F); });
  return std::move(Second.Result);
}

} // namespace umguard
