// NOLINT, NOLINTNEXTLINE, NOLINTBEGIN and NOLINTEND comments.

#ifndef UMGUARD_TOOL_FILTERS_NOLINT_H
#define UMGUARD_TOOL_FILTERS_NOLINT_H

#include "common/report/Report.h"
#include "common/support/SourceLines.h"
#include "tool/config/RuleSet.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace umguard::tool {

/// The suppressions of one file. They follow clang-tidy's, and share comments
/// with it: one that names none of our rules is passed over.
class NolintComments {
public:
  NolintComments(const std::string &Path, const SourceLines &Source);

  /// Whether a comment covers this rule on this line. It then counts as used.
  bool suppress(Rule Id, unsigned Line);

  /// Comments that are malformed, and unused ones whose rules were all
  /// `Checked` and whose lines were. One that names no rule may be meant for
  /// clang-tidy.
  std::vector<Note>
  stale(RuleSet Checked,
        llvm::function_ref<bool(unsigned First, unsigned Last)> WereChecked)
      const;

private:
  struct Suppression {
    Location Comment;
    RuleSet Rules;
    unsigned FirstLine = 0;
    unsigned LastLine = 0;
    bool Used = false;
  };

  /// `Text` runs from the word NOLINT to the end of its comment.
  void read(const Location &At, llvm::StringRef Text);
  RuleSet readRules(const Location &At, llvm::StringRef List);
  void close(const Location &At, RuleSet Rules);

  std::vector<Suppression> Suppressions;
  /// Each NOLINTBEGIN that has had no NOLINTEND yet.
  std::vector<Suppression> Open;
  std::vector<Note> Problems;
};

} // namespace umguard::tool

#endif
