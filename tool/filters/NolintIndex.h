// The NOLINT comments of a whole project.

#ifndef UMGUARD_TOOL_FILTERS_NOLINTINDEX_H
#define UMGUARD_TOOL_FILTERS_NOLINTINDEX_H

#include "passes/frontend/Frontend.h"
#include "tool/filters/Coverage.h"
#include "tool/filters/Nolint.h"
#include "tool/support/SourceCache.h"

#include <map>
#include <string>
#include <vector>

namespace umguard::tool {

/// Reads each file's comments on first use, and remembers which were needed.
class NolintIndex {
public:
  NolintIndex(const Build &Compiled, SourceCache &Sources)
      : Compiled(Compiled), Sources(Sources) {}

  /// Whether a comment covers the finding's line, or the definition of a macro
  /// that the finding is in. Comments on all of its leads do as well.
  bool suppresses(const Finding &F);

  /// Comments that are malformed, or that hide nothing although the check has
  /// `Seen` their lines. Call it once `suppresses` has had all the findings.
  std::vector<Note> findStale(Coverage &Seen);

private:
  bool covers(Rule Id, const Location &Loc);
  NolintComments &commentsOf(const std::string &Path);

  const Build &Compiled;
  SourceCache &Sources;
  std::map<std::string, NolintComments> Files;
};

} // namespace umguard::tool

#endif
