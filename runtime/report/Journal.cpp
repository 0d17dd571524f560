#include "runtime/report/Journal.h"

#include "common/report/JsonValues.h"
#include "runtime/options/Suppressions.h"
#include "runtime/report/ReportFile.h"
#include "runtime/support/Files.h"
#include "runtime/support/Rank.h"
#include "runtime/support/Text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <tuple>

namespace umguard {
namespace {

/// A record is a line of JSON, such as `{"suppression":3}`. It starts with a
/// line break too, in case the writer of the one before it was killed midway.
std::string makeRecord(const char *Kind, JsonValue Value) {
  return '\n' + toOneLine({{Kind, std::move(Value)}});
}

auto identity(const Finding &F) { return std::tie(F.Loc, F.Id, F.Function); }

void merge(std::vector<Finding> &All, Finding New) {
  const auto At = std::ranges::lower_bound(All, identity(New), {}, identity);
  if (At == All.end() || identity(*At) != identity(New)) {
    All.insert(At, std::move(New));
    return;
  }
  std::vector<std::string> Platforms = std::move(At->Platforms);
  for (const std::string &Name : New.Platforms)
    if (std::ranges::find(Platforms, Name) == Platforms.end())
      Platforms.push_back(Name);
  if (failsRun(New) && !failsRun(*At))
    *At = std::move(New);
  At->Platforms = std::move(Platforms);
}

} // namespace

bool failsRun(const Finding &Found) {
  return Found.Level == ruleInfo(Found.Id).DefaultSeverity;
}

std::string journalRecord(Milestone Reached) {
  return makeRecord("milestone", Reached);
}

std::string journalRecord(const Finding &Found) {
  return makeRecord("finding", toJsonWithSteps(Found));
}

std::string journalRecord(const Gap &Unchecked) {
  return makeRecord("gap", toJson(Unchecked));
}

std::string journalProvisional(int Process, const Gap &Unchecked) {
  return makeRecord("provisional",
                    {{"process", Process}, {"gap", toJson(Unchecked)}});
}

std::string journalWithdrawal(int Process) {
  return makeRecord("withdrawal", Process);
}

std::string journalSuppression(unsigned Line) {
  return makeRecord("suppression", Line);
}

std::string journalNewSuppression(const std::string &Line) {
  return makeRecord("entry", Line);
}

void Outcome::read(std::string_view Records) {
  std::vector<Gap> &Gaps = Merged.Gaps;
  for (const std::string_view Line : split(Records, '\n')) {
    const JsonValue Record =
        JsonValue::parse(Line, nullptr, /*allow_exceptions=*/false);
    if (Record.contains("milestone"))
      Reached.insert(Record["milestone"].get<Milestone>());
    else if (Record.contains("finding"))
      merge(Merged.Findings, findingFromJson(Record["finding"]));
    else if (Record.contains("gap"))
      Gaps.push_back(gapFromJson(Record["gap"]));
    else if (Record.contains("provisional"))
      Provisional.emplace(Record["provisional"]["process"].get<int>(),
                          gapFromJson(Record["provisional"]["gap"]));
    else if (Record.contains("withdrawal"))
      Provisional.erase(Record["withdrawal"].get<int>());
    else if (Record.contains("suppression"))
      UsedSuppressions.insert(Record["suppression"].get<unsigned>());
    else if (Record.contains("entry"))
      NewSuppressions.insert(Record["entry"].get<std::string>());
  }
  std::ranges::sort(Gaps);
  Gaps.erase(std::unique(Gaps.begin(), Gaps.end()), Gaps.end());
}

int Outcome::exitStatus(int Status, const Options &Opts) const {
  if (Reached.contains(Milestone::Failed) ||
      (Opts.FailOnIncomplete && !Merged.Gaps.empty()))
    return FailureStatus;
  const bool Found = std::ranges::any_of(Merged.Findings, failsRun);
  return Found && Opts.ErrorExitCode ? Opts.ErrorExitCode : Status;
}

std::string Outcome::writeFiles(const Options &Opts,
                                const std::string &Program) const {
  if (!Opts.GenSuppressions.empty())
    if (std::string Error =
            addSuppressions(Opts.GenSuppressions, NewSuppressions);
        !Error.empty())
      return Error;
  if (Opts.Report.empty())
    return {};
  return replaceFile(withRank(Opts.Report), formatReport(*this, Opts, Program));
}

} // namespace umguard
