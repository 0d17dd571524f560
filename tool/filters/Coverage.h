// Where a check has seen enough to say that a suppression hides nothing.

#ifndef UMGUARD_TOOL_FILTERS_COVERAGE_H
#define UMGUARD_TOOL_FILTERS_COVERAGE_H

#include "passes/frontend/Frontend.h"
#include "passes/frontend/build/Project.h"
#include "tool/config/Config.h"
#include "tool/support/SourceCache.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace umguard::tool {

class Coverage {
public:
  /// `Rules` are those that could have given a finding, and `Gaps` are all of
  /// the check's.
  Coverage(const Config &Settings, const Project &Sources,
           const Build &Compiled, SourceCache &Text, RuleSet Rules,
           std::vector<Gap> Gaps);

  RuleSet rules() const { return Rules; }
  /// The files that were read and are not excluded.
  const std::set<std::string> &files() const { return Files; }

  /// Whether any finding that the project has on these lines would have been
  /// made: they were compiled and analysed, with all that may call them.
  bool includes(LineSpan Lines);

private:
  void distrustProgramsWith(const std::string &File);
  bool isCompiled(const LineSpan &Lines) const;
  bool isUnusedMacro(const LineSpan &Lines);
  bool seesEveryCaller(const std::string &File);
  bool isWholeProject() const;

  const Config &Settings;
  const Project &Sources;
  const Build &Compiled;
  SourceCache &Text;
  RuleSet Rules;
  std::vector<Gap> Gaps;
  std::set<std::string> Files;
  /// The files of programs in which a gap may hide a finding on any line.
  std::set<std::string> Distrusted;
  std::optional<bool> IsWhole;
};

} // namespace umguard::tool

#endif
