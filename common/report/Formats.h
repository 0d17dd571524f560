// Reports as JSON, SARIF and HTML, for `check` and `run` alike. docs/formats.md
// describes them. The output is valid whatever bytes the report holds.

#ifndef UMGUARD_COMMON_REPORT_FORMATS_H
#define UMGUARD_COMMON_REPORT_FORMATS_H

#include "common/report/Report.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace umguard {

class SourceLines;

/// What a format may say beside the report. All of it is optional.
struct FormatContext {
  /// False if the tool failed on part of its input.
  bool Succeeded = true;
  /// The members of JSON's `summary`.
  std::vector<std::pair<std::string, std::uint64_t>> Counts;
  /// The heading of a page: what was checked, and what came of it.
  std::string Scope, Verdict;
  /// Suppressions and baseline entries that hide nothing.
  std::vector<Note> Stale;
  /// The text of a file that the report names, or null. SARIF needs it for
  /// fingerprints, and to count columns in characters. HTML quotes it.
  std::function<const SourceLines *(const std::string &File)> Source;
  /// The program that was run. SARIF places there the findings that have no
  /// source line, since GitHub rejects a whole log for one without a file.
  std::string Program;
  /// A rule's page in Markdown.
  std::function<std::string_view(Rule)> RulePage;
};

std::string formatJson(const Report &R, const FormatContext &Context = {});
std::string formatSarif(const Report &R, const FormatContext &Context = {});
std::string formatHtml(const Report &R, const FormatContext &Context = {});

/// `Path` relative to `Base` if it lies below that directory, else unchanged.
std::string relativePath(std::string_view Path, std::string_view Base);

/// Replaces the path of every location in the report.
void mapPaths(Report &R,
              const std::function<std::string(const std::string &)> &Map);

/// Applies `relativePath` to every location in the report.
void makePathsRelative(Report &R, std::string_view Base);

} // namespace umguard

#endif
