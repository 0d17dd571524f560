// `umguard waits`: checks the program once without each of its waits.

#include "passes/check/UserWaits.h"
#include "tool/commands/Command.h"
#include "tool/commands/Survey.h"
#include "tool/output/WaitsOutput.h"

#include "llvm/ADT/STLExtras.h"

#include <optional>

using namespace llvm;

namespace umguard::tool {
namespace {

/// The check of one program without one of its waits, beside the check with it.
struct Experiment {
  Location At;
  std::string Callee;
  /// What only the check without the wait reports.
  Report New = {};
  /// Why the check may miss what the wait protects, even so.
  std::optional<Note> Doubt = {};
};

Report whatIsNew(Report After, const Report &Before) {
  std::erase_if(After.Findings, [&](const Finding &F) {
    return any_of(Before.Findings, [&](const Finding &Old) {
      return Old.Id == F.Id && Old.Loc.File == F.Loc.File &&
             Old.Loc.Line == F.Loc.Line;
    });
  });
  std::erase_if(After.Gaps,
                [&](const Gap &G) { return is_contained(Before.Gaps, G); });
  return After;
}

std::optional<Note> findDoubt(const Session &S, const ProgramPlan &Plan,
                              std::vector<Gap> Gaps) {
  for (const std::size_t Index : Plan.Units)
    append_range(Gaps, S.build().units()[Index].Gaps);
  if (!Gaps.empty())
    return Note{Gaps.front().Loc,
                "the analysis has a gap: " + Gaps.front().Reason};
  if (hasFailedUnit(S.build()))
    return Note{{}, "some files could not be read"};
  if (!Plan.HasMain)
    return Note{{}, "this is a library, and its callers are not in view"};
  return std::nullopt;
}

std::vector<Experiment> removeEachWait(const Session &S,
                                       const ProgramPlan &Plan, Program &P) {
  const Config &Settings = S.config();
  auto Waits =
      findUserWaits(P, Settings.analysisOptions(Settings.Platforms.front()));
  std::erase_if(Waits, [&](const auto &Entry) {
    return Settings.excludes(Entry.first.File);
  });
  if (Waits.empty())
    return {};
  const Report Before = surveyProgram(P, Settings);
  const std::optional<Note> Doubt = findDoubt(S, Plan, Before.Gaps);
  std::vector<Experiment> Results;
  for (const auto &[At, Wait] : Waits)
    Results.push_back(
        {At, Wait.Callee,
         whatIsNew(surveyProgram(*withoutCalls(P, Wait.Calls), Settings),
                   Before),
         Doubt});
  return Results;
}

WaitVerdict judge(const Experiment &Without, Session &S) {
  WaitVerdict Verdict{Without.Callee, WaitVerdict::Needed};
  std::optional<Note> Doubt = Without.Doubt;
  for (const Finding &F : Without.New.Findings) {
    const Note Harm{F.Loc, "without it, " + F.Message + " [" +
                               std::string(ruleInfo(F.Id).Name) + "]"};
    if (S.config().selects(F) && !S.comments().suppresses(F))
      Verdict.Reasons.push_back(Harm);
    else
      Doubt = {Harm.Loc, Harm.Message + ", which 'check' would not report"};
  }
  if (!Verdict.Reasons.empty())
    return Verdict;
  for (const Gap &G : Without.New.Gaps)
    Verdict.Reasons.push_back({G.Loc, "without it, " + G.Reason});
  if (Verdict.Reasons.empty() && Doubt)
    Verdict.Reasons.push_back(*Doubt);
  Verdict.Is =
      Verdict.Reasons.empty() ? WaitVerdict::Unneeded : WaitVerdict::Undecided;
  return Verdict;
}

/// Adds what one more program says about a wait.
void combine(WaitVerdict &Known, WaitVerdict New) {
  if (Known.Callee.empty() || New.Is > Known.Is)
    Known = std::move(New);
  else if (New.Is == Known.Is)
    for (Note &Reason : New.Reasons)
      if (!is_contained(Known.Reasons, Reason))
        Known.Reasons.push_back(std::move(Reason));
}

Expected<ExitStatus> runWaits(const Arguments &Args) {
  OutputFormat Format = OutputFormat::Text;
  if (Error E = Args.readChoice(OPT_format, Format, {"text", "json"}))
    return E;
  Session S;
  if (Error E = S.load(Args))
    return E;
  const Build &Compiled = S.compile();
  if (Error E = S.checkLibraries())
    return E;

  std::vector<std::vector<Experiment>> ByPlan(Compiled.plans().size());
  const std::vector<Gap> Unlinked =
      forEachProgram(S, Compiled.plans(), [&](std::size_t Index, Program &P) {
        ByPlan[Index] = removeEachWait(S, Compiled.plans()[Index], P);
      });
  WaitVerdicts Waits;
  for (const std::vector<Experiment> &Experiments : ByPlan)
    for (const Experiment &Without : Experiments)
      combine(Waits[Without.At], judge(Without, S));

  if (Format == OutputFormat::Json)
    printWaitsAsJson(outs(), Waits);
  else
    printWaitsAsText(outs(), Waits, S.text());
  if (!S.quiet())
    printWaitsSummary(Format == OutputFormat::Json ? errs() : outs(), Waits);
  return hasFailedUnit(Compiled) || !Unlinked.empty() ? ExitStatus::Failure
                                                      : ExitStatus::Clean;
}

} // namespace

const Command WaitsCommand = {
    .Name = "waits",
    .Summary = "Say which access each sync protects, if any",
    .Usage = "[OPTIONS] [PATH...] [-p BUILD] [-- FLAGS]",
    .Examples =
        R"(  umguard waits -p build                 on a Jetson, WSL and Windows
  umguard waits --platform=jetson,linux  a sync is needed if either needs it
)",
    .Options = ForWaits,
    .Run = runWaits,
};

} // namespace umguard::tool
