#include "runtime/report/Journal.h"

#include "common/report/Formats.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <tuple>

namespace umguard {
namespace {

// A record is its fields, each ended by `EndOfField`, between two `Border`s.
constexpr char Border = '\x1e';
constexpr char EndOfField = '\x1f';
constexpr std::string_view Complete = ".";

class Writer {
public:
  explicit Writer(std::string_view Kind) { *this << Kind; }

  Writer &operator<<(std::string_view Field) {
    for (const char C : Field)
      Text += C == Border || C == EndOfField ? '?' : C;
    Text += EndOfField;
    return *this;
  }
  Writer &operator<<(std::size_t Number) {
    return *this << std::to_string(Number);
  }
  Writer &operator<<(const Location &Loc) {
    return *this << Loc.File << Loc.Line;
  }

  std::string finish() const { return Text + std::string(Complete) + Border; }

private:
  std::string Text{Border};
};

class Reader {
public:
  explicit Reader(std::string_view Record)
      : Fields(split(Record, EndOfField)) {}

  bool complete() const { return Fields.back() == Complete; }
  bool more() const { return Next + 1 < Fields.size(); }
  std::string text() { return std::string(more() ? Fields[Next++] : ""); }
  unsigned number() { return parseNumber(text()).value_or(0); }
  Location location() { return {text(), number()}; }

private:
  std::vector<std::string_view> Fields;
  std::size_t Next = 0;
};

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

void readFinding(Reader &In, std::vector<Finding> &All) {
  const std::optional<Rule> Id = findRule(In.text());
  if (!Id)
    return;
  Finding F;
  F.Id = *Id;
  F.Level = In.text() == "error" ? Severity::Error : Severity::Warning;
  F.Loc = In.location();
  F.Message = In.text();
  F.Function = In.text();
  for (unsigned Left = In.number(); Left > 0 && In.more(); --Left)
    F.Platforms.push_back(In.text());
  while (In.more())
    F.Notes.push_back({In.location(), In.text()});
  merge(All, std::move(F));
}

} // namespace

bool failsRun(const Finding &Found) {
  return Found.Level == ruleInfo(Found.Id).DefaultSeverity;
}

std::string journalRecord(Milestone Reached) {
  return (Writer("milestone") << static_cast<std::size_t>(Reached)).finish();
}

std::string journalRecord(const Finding &Found) {
  Writer Out("finding");
  Out << ruleInfo(Found.Id).Name << severityName(Found.Level) << Found.Loc
      << Found.Message << Found.Function << Found.Platforms.size();
  for (const std::string &Name : Found.Platforms)
    Out << Name;
  for (const Note &N : Found.Notes)
    Out << N.Loc << N.Message;
  return Out.finish();
}

std::string journalRecord(const Gap &Unchecked) {
  return (Writer("gap") << Unchecked.Loc << Unchecked.Reason).finish();
}

std::string journalSuppression(unsigned Line) {
  return (Writer("suppression") << Line).finish();
}

void Outcome::read(std::string_view Records) {
  std::vector<Gap> &Gaps = Merged.Gaps;
  for (const std::string_view Record : split(Records, Border)) {
    Reader In(Record);
    const std::string Kind = In.complete() ? In.text() : "";
    if (Kind == "milestone")
      Reached.insert(static_cast<Milestone>(In.number()));
    else if (Kind == "finding")
      readFinding(In, Merged.Findings);
    else if (Kind == "gap")
      Gaps.push_back({In.location(), In.text()});
    else if (Kind == "suppression")
      UsedSuppressions.insert(In.number());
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

std::string Outcome::writeReport(const Options &Opts,
                                 const std::string &Program) const {
  if (Opts.Report.empty())
    return {};
  Report Relative = Merged;
  makePathsRelative(Relative, currentDirectory());
  FormatContext Context;
  Context.Succeeded = !Reached.contains(Milestone::Failed);
  Context.Program =
      relativePath(Program.starts_with("./") ? Program.substr(2) : Program,
                   currentDirectory());
  const bool Sarif = Opts.Format ? *Opts.Format == ReportFormat::Sarif
                                 : contains(baseName(Opts.Report), ".sarif");
  return replaceFile(Opts.Report, Sarif ? formatSarif(Relative, Context)
                                        : formatJson(Relative, Context));
}

} // namespace umguard
