#include "tool/output/CheckOutput.h"

#include "common/report/Formats.h"
#include "tool/output/Console.h"
#include "tool/output/GithubReport.h"
#include "tool/output/RulePages.h"
#include "tool/output/TextReport.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace umguard::tool {
namespace {

void printText(raw_ostream &OS, const CheckOutcome &Outcome,
               SourceCache &Sources, Detail Wanted) {
  TextReport Text(OS, Sources);
  Text.findings(Outcome.Results.Findings, Outcome.Platforms.size() > 1,
                Wanted.AllLines);
  for (const Note &N : Outcome.Stale)
    Text.warning({N.Loc, N.Message + " [stale]"});

  constexpr std::size_t FewGaps = 10;
  const std::vector<GapGroup> Gaps = groupGaps(Outcome.Results.Gaps);
  const auto Listed =
      ArrayRef(Gaps).take_front(Wanted.AllGaps ? Gaps.size() : FewGaps);
  for (const GapGroup &Group : Listed)
    Text.gaps(Group, Wanted.AllGaps);
  if (Listed.size() < Gaps.size())
    Text.note({{},
               "--verbose lists " +
                   counted(Gaps.size() - Listed.size(), "more gap")});
}

FormatContext contextOf(const CheckOutcome &Outcome, SourceCache &Sources) {
  FormatContext Context;
  Context.Succeeded = !Outcome.Failed;
  Context.Counts = {{"files", Outcome.Files},
                    {"partial_files", Outcome.PartialFiles},
                    {"failed_files", Outcome.FailedFiles},
                    {"allocations", Outcome.Allocations},
                    {"launches", Outcome.Launches},
                    {"accesses_cleared", Outcome.Accesses.Cleared},
                    {"accesses_reported", Outcome.Accesses.Reported},
                    {"accesses_undecided", Outcome.Accesses.Undecided},
                    {"suppressed", Outcome.Suppressed},
                    {"baselined", Outcome.Baselined},
                    {"baselined_gaps", Outcome.AcceptedGaps.size()}};
  Context.Stale = Outcome.Stale;
  for (Note &N : Context.Stale)
    N.Loc.File = displayPath(N.Loc.File);
  Context.Source = [&Sources](const std::string &File) {
    return Sources.file(absolutePath(File));
  };
  Context.RulePage = rulePage;
  return Context;
}

std::string describeAccesses(const AccessCounts &Lines) {
  if (Lines.Cleared + Lines.Reported + Lines.Undecided == 0)
    return "";
  return " Accesses: " + std::to_string(Lines.Cleared) + " cleared, " +
         std::to_string(Lines.Reported) + " reported, " +
         std::to_string(Lines.Undecided) + " undecided.";
}

std::string describeInput(const CheckOutcome &Outcome) {
  std::vector<std::string> Platforms;
  for (const Platform &P : Outcome.Platforms)
    Platforms.emplace_back(P.Spelling);
  std::string Files = counted(Outcome.Files - Outcome.FailedFiles, "file");
  if (Outcome.PartialFiles > 0)
    Files += " (" + std::to_string(Outcome.PartialFiles) + " in part)";
  return "Checked " + Files + " for " + join(Platforms, ", ") + ": " +
         counted(Outcome.Allocations, "managed allocation") + ", " +
         counted(Outcome.Launches, "launch", "launches") + ".";
}

/// As in "1 error, on 6 lines". Empty if there is no group.
std::string describeGroups(const auto &Groups, StringRef One,
                           StringRef Many = "") {
  std::size_t Count = 0;
  std::size_t Lines = 0;
  for (const auto &Group : Groups) {
    ++Count;
    Lines += 1 + Group.Others.size();
  }
  if (Count == 0)
    return "";
  return counted(Count, One, Many) +
         (Lines > Count ? ", on " + counted(Lines, "line") : "");
}

StringRef describeNoFindings(const CheckOutcome &Outcome) {
  if (!Outcome.ReachedEntry)
    return "Nothing was checked";
  return Outcome.Results.Gaps.empty() && Outcome.AcceptedGaps.empty() &&
                 !Outcome.Failed
             ? "No findings"
             : "No findings in what was analysed";
}

std::string describeResult(const CheckOutcome &Outcome) {
  std::vector<std::string> Parts;
  auto Mention = [&](std::size_t Count, StringRef One, StringRef Many = "") {
    if (Count > 0)
      Parts.push_back(counted(Count, One, Many));
  };
  const std::vector<FindingGroup> Groups =
      groupFindings(Outcome.Results.Findings);
  for (const Severity Level : {Severity::Error, Severity::Warning}) {
    auto HasLevel = [&](const FindingGroup &G) {
      return G.First->Level == Level;
    };
    Parts.push_back(describeGroups(make_filter_range(Groups, HasLevel),
                                   severityName(Level)));
  }
  if (Groups.empty())
    Parts.emplace_back(describeNoFindings(Outcome));
  Mention(Outcome.Suppressed, "suppressed", "suppressed");
  Mention(Outcome.Baselined, "in the baseline", "in the baseline");
  Mention(Outcome.Stale.size(), "stale suppression");
  Mention(Outcome.FailedFiles, "file could not be read",
          "files could not be read");
  Parts.push_back(describeGroups(groupGaps(Outcome.Results.Gaps),
                                 "gap in the analysis",
                                 "gaps in the analysis"));
  Mention(Outcome.AcceptedGaps.size(), "gap in the baseline",
          "gaps in the baseline");
  std::erase(Parts, "");
  return join(Parts, "; ") + ".";
}

void printEffort(raw_ostream &OS, const Effort &Spent) {
  constexpr std::size_t FewFunctions = 15;
  constexpr unsigned Width = 12;
  std::vector<std::pair<std::uint64_t, StringRef>> Costliest;
  for (const auto &[Function, Steps] : Spent.StepsIn)
    Costliest.emplace_back(Steps, Function);
  std::ranges::sort(Costliest, std::greater());
  OS << "The analysis took " << counted(Spent.Steps, "step")
     << (Costliest.empty()
             ? ".\n"
             : ". These functions took most, with their callees:\n");
  for (const auto &[Steps, Function] :
       ArrayRef(Costliest).take_front(FewFunctions))
    OS << right_justify(std::to_string(Steps), Width) << "  "
       << printable(Function) << '\n';

  if (!Spent.Passed.empty())
    OS << "It passed these limits so many times:\n";
  for (const auto &[Cap, Times] : Spent.Passed) {
    const LimitInfo &Info = limitInfo(Cap);
    OS << right_justify(std::to_string(Times), Width) << "  " << Info.Text;
    if (Info.Beyond != Consequence::Gap)
      OS << " (" << Info.Value << ')';
    OS << '\n';
  }
}

} // namespace

void printOutcome(raw_ostream &OS, const CheckOutcome &Outcome,
                  OutputFormat Format, SourceCache &Sources, Detail Wanted) {
  if (Format == OutputFormat::Text)
    return printText(OS, Outcome, Sources, Wanted);

  Report Relative = Outcome.Results;
  if (Format == OutputFormat::Json || Format == OutputFormat::Sarif) {
    append_range(Relative.Gaps, Outcome.AcceptedGaps);
    std::ranges::sort(Relative.Gaps);
  }
  mapPaths(Relative, displayPath);
  FormatContext Context = contextOf(Outcome, Sources);
  Context.Scope = describeInput(Outcome);
  Context.Verdict = describeResult(Outcome);
  if (Format == OutputFormat::Json)
    OS << formatJson(Relative, Context);
  else if (Format == OutputFormat::Sarif)
    OS << formatSarif(Relative, Context);
  else if (Format == OutputFormat::Html)
    OS << formatHtml(Relative, Context);
  else
    OS << formatGithub(Relative, Context.Stale);
}

void printSummary(raw_ostream &OS, const CheckOutcome &Outcome) {
  OS << describeInput(Outcome) << describeAccesses(Outcome.Accesses) << '\n';
  OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true)
      << describeResult(Outcome);
  OS.resetColor() << '\n';
}

void printStatistics(raw_ostream &OS, const CheckOutcome &Outcome) {
  for (const RuleInfo &Info : allRules())
    if (const auto Count =
            count_if(Outcome.Results.Findings,
                     [&](const Finding &F) { return F.Id == Info.Id; }))
      OS << format_decimal(Count, 5) << "  " << Info.Name << '\n';
  printEffort(OS, Outcome.Spent);
}

} // namespace umguard::tool
