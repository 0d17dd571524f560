#include "tool/commands/Survey.h"

#include "tool/commands/StoredResults.h"
#include "tool/commands/Systems.h"
#include "tool/output/Console.h"
#include "tool/output/Dialect.h"
#include "tool/output/Progress.h"
#include "tool/support/Paths.h"
#include "tool/support/Threads.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <mutex>

using namespace llvm;

namespace umguard::tool {
namespace {

/// Most aliases differ from their profile in name alone.
bool behaveAlike(const Platform &A, const Platform &B) {
  return A.Name == B.Name && A.migratesInBulk() == B.migratesInBulk() &&
         A.needsPeersEverywhere() == B.needsPeersEverywhere();
}

/// One result for each selected platform.
std::vector<AnalysisResult> analyzeOnEach(Program &P, const Config &Settings,
                                          bool ForFixIts = false) {
  std::vector<AnalysisResult> Results;
  Analyzer Prepared(P, Settings.Libraries);
  for (const Platform &Target : Settings.Platforms) {
    const std::size_t Twin = find_if(Settings.Platforms,
                                     [&](const Platform &Other) {
                                       return behaveAlike(Other, Target);
                                     }) -
                             Settings.Platforms.begin();
    AnalysisOptions Options = Settings.analysisOptions(Target);
    if (ForFixIts) {
      Options.RecordTrace = true;
      Options.TraceDetail = trace::ForFixIts;
    }
    AnalysisResult Result =
        Twin < Results.size() ? Results[Twin] : Prepared.analyze(Options);
    if (Twin < Results.size())
      Result.Spent = {};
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
    if (!Status || (U.IsSalvaged ? UnitStatus::Partial : U.Status) == *Status)
      Files.insert(U.Command.File);
  return Files.size();
}

/// A program that is likely never linked says only what could go wrong in it.
void keepDoubts(const ProgramPlan &Plan, const Build &Compiled,
                AnalysisResult &Result) {
  const std::string Rival =
      displayPath(Compiled.units()[Plan.Units[1]].Command.File);
  Report Doubts;
  for (const Finding &F : Result.Results.Findings)
    Doubts.Gaps.push_back({F.Loc,
                           "only if '" + Plan.Name + "' is linked with '" +
                               Rival + "', " + F.Message,
                           GapKind::Undecided, F.Notes});
  copy_if(Result.Results.Gaps, std::back_inserter(Doubts.Gaps),
          [](const Gap &G) { return G.Kind == GapKind::Undecided; });
  Result.Results = std::move(Doubts);
}

std::optional<Gap> findUntriedRival(const Build &Compiled) {
  for (const ProgramPlan &Plan : Compiled.plans())
    if (!Plan.UntriedRival.empty())
      return Gap{
          {Compiled.units()[Plan.Units.front()].Command.File},
          "so many files define the same functions that not every program was "
          "tried with each, as '" +
              Plan.Name + "' was not with '" + displayPath(Plan.UntriedRival) +
              "'; give a build folder with -p, or check each program by itself",
          GapKind::Limit};
  return std::nullopt;
}

void dropAnsweredDoubts(Report &R) {
  std::set<Location> Reported;
  for (const Finding &F : R.Findings)
    Reported.insert(F.Loc);
  std::erase_if(R.Gaps, [&](const Gap &G) {
    return G.Kind == GapKind::Undecided && Reported.contains(G.Loc);
  });
}

} // namespace

Report surveyProgram(Program &P, const Config &Settings) {
  Report All;
  for (const AnalysisResult &Result : analyzeOnEach(P, Settings)) {
    append_range(All.Findings, Result.Results.Findings);
    append_range(All.Gaps, Result.Results.Gaps);
  }
  mergeRepeats(All);
  return All;
}

std::vector<Gap>
forEachProgram(const Session &S, ArrayRef<ProgramPlan> Plans,
               function_ref<void(std::size_t, Program &)> Visit,
               function_ref<bool(std::size_t)> IsDone) {
  const Build &Compiled = S.build();
  std::vector<Gap> Unlinked;
  {
    ProgressLine Line("Analysing", !S.quiet());
    std::mutex Lock;
    std::size_t Started = 0;
    parallelFor(Plans.size(), S.frontend().Jobs, [&](std::size_t I) {
      {
        const std::lock_guard Guard(Lock);
        Line.show(++Started, Plans.size(), Plans[I].Name);
      }
      if (IsDone && IsDone(I))
        return;
      Expected<std::unique_ptr<Program>> P = Compiled.link(Plans[I]);
      if (P)
        return Visit(I, **P);
      const std::lock_guard Guard(Lock);
      Unlinked.push_back(
          {{Compiled.units()[Plans[I].Units.front()].Command.File},
           toString(P.takeError()),
           GapKind::CompileError});
    });
  }
  std::ranges::sort(Unlinked);
  for (const Gap &G : Unlinked)
    printError(G.Reason);
  return Unlinked;
}

CheckOutcome surveyPrograms(const Session &S,
                            std::shared_ptr<AnalysisResult> *ForFixIts) {
  const Build &Compiled = S.build();
  const ArrayRef<ProgramPlan> Plans = Compiled.possiblePlans();
  auto SettingsFor = [&](std::size_t Index) {
    Config Own = S.config();
    std::erase_if(Own.Platforms, [&](const Platform &Target) {
      return !isMeantFor(Plans[Index], Compiled, Target);
    });
    return Own;
  };
  std::vector<std::vector<AnalysisResult>> ByPlan(Plans.size());
  const bool Traces =
      ForFixIts && Plans.size() == 1 && S.config().Platforms.size() == 1;
  const std::vector<Gap> Unlinked = forEachProgram(
      S, Plans,
      [&](std::size_t Index, Program &P) {
        const Config Own = SettingsFor(Index);
        ByPlan[Index] = analyzeOnEach(P, Own, Traces);
        storeResults(Compiled, Plans[Index], Own, ByPlan[Index]);
      },
      [&](std::size_t Index) {
        auto Stored = loadResults(Compiled, Plans[Index], SettingsFor(Index));
        if (Stored)
          ByPlan[Index] = std::move(*Stored);
        return Stored.has_value();
      });

  CheckOutcome All;
  All.Platforms = S.config().Platforms;
  All.Files = countFiles(Compiled);
  All.PartialFiles = countFiles(Compiled, UnitStatus::Partial);
  All.FailedFiles = countFiles(Compiled, UnitStatus::Failed);
  All.Failed = hasFailedUnit(Compiled) || !Unlinked.empty();
  All.Results.Gaps = Unlinked;
  for (const Unit &U : Compiled.units())
    append_range(All.Results.Gaps, U.Gaps);
  if (std::optional<Gap> Untried = findUntriedRival(Compiled))
    All.Results.Gaps.push_back(std::move(*Untried));
  std::set<Location> Allocations;
  std::set<Location> Launches;
  std::set<Location> Accesses;
  for (auto [Plan, Results] : zip(Plans, ByPlan))
    for (AnalysisResult &Result : Results) {
      if (Plan.IsUnlikely)
        keepDoubts(Plan, Compiled, Result);
      append_range(All.Results.Findings, Result.Results.Findings);
      append_range(All.Results.Gaps, Result.Results.Gaps);
      Allocations.merge(Result.AllocationSites);
      Launches.merge(Result.LaunchSites);
      All.ReachedEntry |= Result.ReachedEntry;
      All.Spent += Result.Spent;
      Accesses.merge(Result.AccessLines);
    }
  // A result from the cache has no trace.
  if (Traces && !ByPlan[0].empty() && !ByPlan[0][0].Facts.Events.empty())
    *ForFixIts = std::make_shared<AnalysisResult>(std::move(ByPlan[0][0]));
  if (!All.ReachedEntry && !All.Failed) {
    printError(
        "no entry point was reached, so nothing was checked; give the "
        "sources that hold 'main' or the library's functions, and enough "
        "budget and time");
    All.Failed = true;
  }
  All.Allocations = Allocations.size();
  All.Launches = Launches.size();
  if (any_of(Plans, std::mem_fn(&ProgramPlan::IsUnlikely)))
    dropAnsweredDoubts(All.Results);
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
    for (const Location &Lead : F.Leads)
      if (!is_contained(Merged.back().Leads, Lead))
        Merged.back().Leads.push_back(Lead);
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
