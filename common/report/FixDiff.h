// A fix as the lines that it changes.

#ifndef UMGUARD_COMMON_REPORT_FIXDIFF_H
#define UMGUARD_COMMON_REPORT_FIXDIFF_H

#include "common/report/Report.h"

namespace umguard {

class SourceLines;

struct FixDiff {
  /// The first line that is removed, or else the one that the new lines
  /// precede.
  unsigned Line = 0;
  std::vector<std::string> Removed;
  std::vector<std::string> Added;
};

/// `Source` is the file that `Fix` edits.
FixDiff diffOf(const FixIt &Fix, const SourceLines &Source);

} // namespace umguard

#endif
