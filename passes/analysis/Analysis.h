// The entry point of the whole-program analysis.

#ifndef UMGUARD_PASSES_ANALYSIS_ANALYSIS_H
#define UMGUARD_PASSES_ANALYSIS_ANALYSIS_H

#include "common/ownership/Platform.h"
#include "common/report/Report.h"
#include "passes/analysis/Trace.h"
#include "passes/frontend/Program.h"
#include "passes/libraries/Description.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace umguard {

struct AnalysisOptions {
  Platform Target = defaultPlatform();
  /// Distrust customary syncs.
  bool Strict = false;
  /// Look for `migration-ping-pong` too.
  bool PingPong = false;
  /// The size of each device, for `oversubscription`.
  std::optional<std::uint64_t> GpuMemory;
  std::vector<libraries::Description> Libraries;
  /// Instructions to interpret, in all, before giving up.
  std::uint64_t Budget = 50'000'000;
  /// Fill `AnalysisResult::Facts`. This needs device code.
  bool RecordTrace = false;
};

struct AnalysisResult {
  /// Sorted, with one finding for each rule and line. Paths are absolute.
  Report Results;
  /// The places that were reached.
  std::set<Location> AllocationSites, LaunchSites;
  trace::Trace Facts;
};

AnalysisResult analyze(Program &P, const AnalysisOptions &Options);

} // namespace umguard

#endif
