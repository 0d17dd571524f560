// Decides which findings `check` reports, and keeps the baseline.

#ifndef UMGUARD_TOOL_COMMANDS_CHECKFILTERS_H
#define UMGUARD_TOOL_COMMANDS_CHECKFILTERS_H

#include "tool/commands/Session.h"
#include "tool/filters/Baseline.h"
#include "tool/filters/LineFilter.h"
#include "tool/output/CheckOutput.h"

#include "llvm/Support/Regex.h"

#include <optional>
#include <string>

namespace umguard::tool {

/// Call the functions in the order in which they are declared.
class CheckFilters {
public:
  explicit CheckFilters(Session &S) : S(S) {}

  llvm::Error readOptions(const Arguments &Args);

  /// Reads the baseline that is to be applied or updated, if there is one. Call
  /// it once the session has compiled.
  llvm::Error openBaseline();
  /// The baselines that no report may replace.
  std::vector<std::string> baselinePaths() const;

  /// Removes the findings that are not to be reported, and notes the
  /// suppressions that hide nothing. Writes the baseline, if that was asked
  /// for.
  llvm::Error apply(CheckOutcome &Outcome);

private:
  std::string baselineToRead() const;
  /// Returns the warnings about stale entries.
  std::vector<Note> applyBaseline(CheckOutcome &Outcome, Coverage &Seen);
  llvm::Error updateBaseline(CheckOutcome &Outcome, Coverage &Seen);
  bool isInView(const Finding &F) const;

  Session &S;
  /// The values of `--baseline` and of `--write-baseline`.
  std::string ReadPath;
  std::string WritePath;
  std::optional<Baseline> Known;
  std::optional<llvm::Regex> HeaderFilter;
  LineFilter Lines;
};

} // namespace umguard::tool

#endif
