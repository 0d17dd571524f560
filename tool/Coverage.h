// Where a check has seen enough to say that a suppression hides nothing.

#ifndef UMGUARD_TOOL_COVERAGE_H
#define UMGUARD_TOOL_COVERAGE_H

#include "tool/Session.h"

#include <optional>

namespace umguard {

class Coverage {
public:
  Coverage(Session &S, const Build &Compiled, llvm::ArrayRef<Gap> Gaps);

  /// The files that were read and are not excluded.
  const std::set<std::string> &files() const { return Files; }

  /// Whether any finding that the project has on these lines would have been
  /// made: they were compiled and analysed, with all that may call them.
  bool includes(LineSpan Lines);

private:
  bool isCompiled(const LineSpan &Lines) const;
  bool isUnusedMacro(const LineSpan &Lines);
  bool seesEveryCaller(const std::string &File);
  bool isWholeProject() const;

  Session &S;
  const Build &Compiled;
  llvm::ArrayRef<Gap> Gaps;
  std::set<std::string> Files;
  std::optional<bool> IsWhole;
};

} // namespace umguard

#endif
