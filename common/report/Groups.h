// Gathers findings and gaps by their cause, so that a report for people tells
// each cause once.

#ifndef UMGUARD_COMMON_REPORT_GROUPS_H
#define UMGUARD_COMMON_REPORT_GROUPS_H

#include "common/report/Report.h"

#include <span>
#include <vector>

namespace umguard {

/// The findings that one missing sync explains, or a finding that stands alone.
struct FindingGroup {
  /// The one that happens first.
  const Finding *First = nullptr;
  /// The other lines to blame, each with its message, as they happen.
  std::vector<Note> Others;
  /// Those of all its findings, without repeats.
  std::vector<FixIt> Fixes;
};

/// Gaps of one kind and cause.
struct GapGroup {
  const Gap *First = nullptr;
  /// The other lines. A message is empty if it would repeat the first's reason.
  std::vector<Note> Others;
};

/// Sorted by place. The groups point into `Findings`.
std::vector<FindingGroup> groupFindings(std::span<const Finding> Findings);

/// Those that hide most come first. The groups point into `Gaps`.
std::vector<GapGroup> groupGaps(std::span<const Gap> Gaps);

/// The notes to show under `F.lead()`. If that is a call, they start with the
/// access itself, and leave out the call.
std::vector<Note> notesUnderLead(const Finding &F);

} // namespace umguard

#endif
