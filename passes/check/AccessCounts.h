// Says what became of the CPU's accesses to memory that may be managed.

#ifndef UMGUARD_PASSES_CHECK_ACCESSCOUNTS_H
#define UMGUARD_PASSES_CHECK_ACCESSCOUNTS_H

#include "common/report/Report.h"

#include <set>

namespace umguard {

/// Each counts lines of source.
struct AccessCounts {
  /// No GPU work can be in the way.
  std::size_t Cleared = 0;
  std::size_t Reported = 0;
  std::size_t Undecided = 0;
};

/// Whether the rule is about an access that a missing wait makes faulty.
inline bool isAboutPendingWork(Rule Id) {
  return Id == Rule::HostAccessWhileGpuActive || Id == Rule::HostGpuRace;
}

/// `Lines` are those of `AnalysisResult::AccessLines`.
AccessCounts countAccesses(std::set<Location> Lines, const Report &Results);

} // namespace umguard

#endif
