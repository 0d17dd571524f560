// The analysis of every program on every platform, merged into one report.

#ifndef UMGUARD_TOOL_SURVEY_H
#define UMGUARD_TOOL_SURVEY_H

#include "tool/Session.h"

#include <set>

namespace umguard {

struct Survey {
  /// Sorted, with one finding for each rule and line. Paths are absolute.
  Report Results;
  std::size_t Allocations = 0;
  std::size_t Launches = 0;
  /// Some file did not compile, or some program did not link.
  bool Failed = false;
};

Survey surveyPrograms(const Build &Compiled, const Session &S);

/// Sorts the report. Findings of one rule on one line become the first of them,
/// with the platforms of all.
void mergeRepeats(Report &R);

/// The selected rules that can give a finding on the selected platforms.
RuleSet rulesInForce(const Config &Settings);

} // namespace umguard

#endif
