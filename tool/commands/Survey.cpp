#include "tool/commands/Survey.h"

#include "tool/output/Console.h"
#include "tool/output/Dialect.h"
#include "tool/support/Threads.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <mutex>

using namespace llvm;

namespace umguard::tool {
namespace {

/// Most aliases differ from their profile in name alone.
bool behaveAlike(const Platform &A, const Platform &B) {
  return A.Name == B.Name && A.migratesInBulk() == B.migratesInBulk();
}

/// One result for each selected platform.
std::vector<AnalysisResult> analyzeOnEach(Program &P, const Config &Settings) {
  std::vector<AnalysisResult> Results;
  for (const Platform &Target : Settings.Platforms) {
    const std::size_t Twin = find_if(Settings.Platforms,
                                     [&](const Platform &Other) {
                                       return behaveAlike(Other, Target);
                                     }) -
                             Settings.Platforms.begin();
    AnalysisResult Result = Twin < Results.size()
                                ? Results[Twin]
                                : analyze(P, Settings.analysisOptions(Target));
    for (Finding &F : Result.Results.Findings)
      F.Platforms = {std::string(Target.Spelling)};
    Results.push_back(std::move(Result));
  }
  return Results;
}

/// The files with the given status, each counted once.
std::size_t countFiles(const Build &Compiled,
                       std::optional<UnitStatus> Status = std::nullopt) {
  std::set<StringRef> Files;
  for (const Unit &U : Compiled.units())
    if (!Status || U.Status == *Status)
      Files.insert(U.Command.File);
  return Files.size();
}

} // namespace

CheckOutcome surveyPrograms(const Session &S) {
  const Build &Compiled = S.build();
  const std::vector<ProgramPlan> &Plans = Compiled.plans();
  std::vector<std::vector<AnalysisResult>> ByPlan(Plans.size());
  std::vector<std::string> LinkErrors(Plans.size());
  {
    const ProgressLine Line("Analysing", !S.quiet());
    std::mutex LineLock;
    std::size_t Started = 0;
    parallelFor(Plans.size(), S.frontend().Jobs, [&](std::size_t I) {
      {
        const std::lock_guard Guard(LineLock);
        Line.show(++Started, Plans.size(), Plans[I].Name);
      }
      if (Expected<std::unique_ptr<Program>> P = Compiled.link(Plans[I]))
        ByPlan[I] = analyzeOnEach(**P, S.config());
      else
        LinkErrors[I] = toString(P.takeError());
    });
  }

  CheckOutcome All;
  All.Platforms = S.config().Platforms;
  All.Files = countFiles(Compiled);
  All.PartialFiles = countFiles(Compiled, UnitStatus::Partial);
  All.FailedFiles = countFiles(Compiled, UnitStatus::Failed);
  All.Failed = hasFailedUnit(Compiled);
  for (const Unit &U : Compiled.units())
    append_range(All.Results.Gaps, U.Gaps);
  std::set<Location> Allocations;
  std::set<Location> Launches;
  std::set<Location> Accesses;
  for (auto [Plan, Results, LinkError] : zip(Plans, ByPlan, LinkErrors)) {
    if (!LinkError.empty()) {
      printError(LinkError);
      All.Results.Gaps.push_back(
          {{Compiled.units()[Plan.Units.front()].Command.File},
           LinkError,
           GapKind::CompileError});
      All.Failed = true;
    }
    for (AnalysisResult &Result : Results) {
      append_range(All.Results.Findings, Result.Results.Findings);
      append_range(All.Results.Gaps, Result.Results.Gaps);
      Allocations.merge(Result.AllocationSites);
      Launches.merge(Result.LaunchSites);
      Accesses.merge(Result.AccessLines);
    }
  }
  All.Allocations = Allocations.size();
  All.Launches = Launches.size();
  mergeRepeats(All.Results);
  All.Accesses = countAccesses(std::move(Accesses), All.Results);
  for (Finding &F : All.Results.Findings) {
    F.Message = inDialectOf(Compiled, F.Loc.File, F.Message);
    for (Note &N : F.Notes)
      N.Message = inDialectOf(Compiled, F.Loc.File, N.Message);
  }
  return All;
}

void mergeRepeats(Report &R) {
  auto KeyOf = [](const Finding &F) {
    return std::tie(F.Loc.File, F.Loc.Line, F.Id);
  };
  std::ranges::stable_sort(R.Findings, {}, KeyOf);
  std::vector<Finding> Merged;
  for (Finding &F : R.Findings) {
    if (Merged.empty() || KeyOf(Merged.back()) != KeyOf(F)) {
      Merged.push_back(std::move(F));
      continue;
    }
    for (const std::string &Name : F.Platforms)
      if (!is_contained(Merged.back().Platforms, Name))
        Merged.back().Platforms.push_back(Name);
  }
  R.Findings = std::move(Merged);

  std::ranges::sort(R.Gaps);
  R.Gaps.erase(std::unique(R.Gaps.begin(), R.Gaps.end()), R.Gaps.end());
}

RuleSet rulesInForce(const Config &Settings) {
  RuleSet Rules;
  for (const RuleInfo &Info : allRules())
    for (const Platform &Target : Settings.Platforms)
      if (Settings.Rules.contains(Info.Id) &&
          checksFully(Info.Id, Settings.analysisOptions(Target)))
        Rules.insert(Info.Id);
  return Rules;
}

} // namespace umguard::tool
