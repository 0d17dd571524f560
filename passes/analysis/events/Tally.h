// Running counts of what the program has done, on any path.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_TALLY_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_TALLY_H

#include <cstdint>

namespace umguard {

/// Comparing two readings tells what a loop or a call did in between, and so
/// how much care it deserves.
struct Tally {
  /// Branches that could go either way.
  std::uint64_t Forks = 0;
  /// Calls of CUDA or of a thread library.
  std::uint64_t Effects = 0;
  /// Stores that link a data structure.
  std::uint64_t PointerStores = 0;
  /// Loops and comparisons of strings that were not followed step by step.
  std::uint64_t Summaries = 0;
  /// Calls that may give another result each time, such as `rand`.
  std::uint64_t Inputs = 0;
};

} // namespace umguard

#endif
