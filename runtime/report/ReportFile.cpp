#include "runtime/report/ReportFile.h"

#include "common/report/Formats.h"
#include "common/support/SourceLines.h"
#include "runtime/support/Files.h"
#include "runtime/support/Range.h"
#include "runtime/support/Text.h"

#include <filesystem>
#include <map>

namespace umguard {
namespace {

ReportFormat formatNamedBy(const std::string &Path) {
  const std::string Name = std::filesystem::path(Path).filename();
  if (Name.ends_with(".html"))
    return ReportFormat::Html;
  return contains(Name, ".sarif") ? ReportFormat::Sarif : ReportFormat::Json;
}

std::string verdictOf(const Outcome &Result) {
  auto Counted = [](std::size_t Count, const std::string &Noun) {
    return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
  };
  const auto &[Findings, Gaps] = Result.Merged;
  std::string Verdict = Counted(Findings.size(), "finding");
  if (Findings.empty())
    Verdict = Result.Reached.contains(Milestone::Checking)
                  ? "No findings in what was run"
                  : "Nothing was checked";
  if (!Gaps.empty())
    Verdict += "; " + Counted(Gaps.size(), "gap");
  if (Result.Reached.contains(Milestone::Failed))
    Verdict += "; the run failed";
  return Verdict + ".";
}

/// Quotes the sources as they are now, where the debug information leads to
/// them.
std::string formatPage(const Report &R, FormatContext Context) {
  std::map<std::string, SourceLines> Files;
  Context.Source = [&](const std::string &File) -> const SourceLines * {
    std::error_code Ignored;
    std::string Text;
    if (!std::filesystem::is_regular_file(File, Ignored) ||
        !readFile(File, Text, 64 * MiB).empty())
      return nullptr;
    return &Files.try_emplace(File, std::move(Text)).first->second;
  };
  return formatHtml(R, Context);
}

} // namespace

std::string formatReport(const Outcome &Result, const Options &Opts,
                         const std::string &Program) {
  Report Relative = Result.Merged;
  makePathsRelative(Relative, currentDirectory());
  FormatContext Context;
  Context.Succeeded = !Result.Reached.contains(Milestone::Failed);
  Context.Program =
      relativePath(Program.starts_with("./") ? Program.substr(2) : Program,
                   currentDirectory());
  Context.Scope = "Ran " + Context.Program + ".";
  Context.Verdict = verdictOf(Result);
  const ReportFormat Format = Opts.Format.value_or(formatNamedBy(Opts.Report));
  if (Format == ReportFormat::Html)
    return formatPage(Relative, Context);
  return Format == ReportFormat::Sarif ? formatSarif(Relative, Context)
                                       : formatJson(Relative, Context);
}

} // namespace umguard
