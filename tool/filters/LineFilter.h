// Restricts a report to some lines, as clang-tidy's --line-filter does.

#ifndef UMGUARD_TOOL_FILTERS_LINEFILTER_H
#define UMGUARD_TOOL_FILTERS_LINEFILTER_H

#include "common/report/Report.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>
#include <vector>

namespace umguard::tool {

/// An empty filter admits everything.
class LineFilter {
public:
  /// Reads `[{"name": "a.cu", "lines": [[1, 3], [7, 7]]}, {"name": "b.h"}]`.
  llvm::Error add(llvm::StringRef Json);

  /// Whether the finding or one of its notes is on a chosen line, since a new
  /// launch can put an old access at fault.
  bool admits(const Finding &F) const;

private:
  struct Range {
    /// The end of a path.
    std::string Name;
    std::int64_t First = 0;
    std::int64_t Last = 0;
  };

  bool admits(const Location &Loc) const;

  std::vector<Range> Ranges;
};

} // namespace umguard::tool

#endif
