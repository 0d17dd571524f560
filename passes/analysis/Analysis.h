// The entry point of the whole-program analysis.

#ifndef UMGUARD_PASSES_ANALYSIS_ANALYSIS_H
#define UMGUARD_PASSES_ANALYSIS_ANALYSIS_H

#include "common/ownership/Platform.h"
#include "common/report/Report.h"
#include "passes/analysis/Trace.h"
#include "passes/frontend/Program.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace umguard {

/// What a function of a closed library does, in the order of the members.
/// Arguments count from 0, and `this` is the first.
struct LibraryFunction {
  /// A glob over the qualified name, without parameters.
  std::string Name;

  bool Allocates = false;
  /// The argument that receives the managed pointer. Absent if it is returned.
  std::optional<unsigned> PointerArgument;
  std::optional<unsigned> SizeArgument;

  /// Starts GPU work that may touch all that the arguments reach.
  bool Launches = false;
  enum class Wait : std::uint8_t { None, Stream, Device };
  Wait Syncs = Wait::None;
  /// The stream of the launch and of the sync. Absent for the default stream.
  std::optional<unsigned> StreamArgument;

  /// The argument that it frees as `cudaFree` does.
  std::optional<unsigned> FreesArgument;
};

struct AnalysisOptions {
  Platform Target = defaultPlatform();
  /// Distrust customary syncs.
  bool Strict = false;
  /// Look for `migration-ping-pong` too.
  bool PingPong = false;
  /// The size of each device, for `oversubscription`.
  std::optional<std::uint64_t> GpuMemory;
  std::vector<LibraryFunction> Libraries;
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
