// Suppression files, in the sanitizers' syntax: one `RULE:PATTERN` a line.

#ifndef UMGUARD_RUNTIME_OPTIONS_SUPPRESSIONS_H
#define UMGUARD_RUNTIME_OPTIONS_SUPPRESSIONS_H

#include "common/report/Rules.h"

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace umguard {

struct Suppression {
  /// Nothing stands for every rule.
  std::optional<Rule> Id;
  /// Matches anywhere in a name, unless `^` or `$` ties it to an end. `*` is
  /// the only wildcard.
  std::string Pattern;
  unsigned Line = 0;

  bool matches(Rule Broken, std::string_view Name) const;
};

/// Appends the entries of `Text`. Returns "LINE: error", or nothing.
std::string parseSuppressions(std::string_view Text,
                              std::vector<Suppression> &Out);

/// Likewise for a file, whose name the error gives. An empty path has none.
std::string loadSuppressions(const std::string &Path,
                             std::vector<Suppression> &Out);

/// Adds those of the lines that the file lacks, and keeps what it has. Returns
/// an error, or nothing.
std::string addSuppressions(const std::string &Path,
                            const std::set<std::string> &Lines);

} // namespace umguard

#endif
