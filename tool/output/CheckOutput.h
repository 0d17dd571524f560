// What `check` prints, in each of its formats.

#ifndef UMGUARD_TOOL_OUTPUT_CHECKOUTPUT_H
#define UMGUARD_TOOL_OUTPUT_CHECKOUTPUT_H

#include "common/ownership/Platform.h"
#include "common/report/Report.h"
#include "passes/check/AccessCounts.h"
#include "passes/limits/Effort.h"
#include "tool/support/SourceCache.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <vector>

namespace umguard::tool {

enum class OutputFormat : std::uint8_t { Text, Json, Sarif, Github, Html };

/// All that a check has to tell.
struct CheckOutcome {
  /// Sorted, with one finding for each rule and line. Paths are absolute.
  Report Results;
  std::vector<Platform> Platforms;
  /// Some file was not read, some program did not link, or no entry point was
  /// reached.
  bool Failed = false;
  /// The analysis came to `main`, or to some function of a library.
  bool ReachedEntry = false;

  std::size_t Files = 0;
  std::size_t PartialFiles = 0;
  std::size_t FailedFiles = 0;
  /// These count places in the source.
  std::size_t Allocations = 0;
  std::size_t Launches = 0;
  Effort Spent;
  AccessCounts Accesses;

  /// The findings that NOLINT comments hid, and that the baseline hid.
  std::size_t Suppressed = 0;
  std::size_t Baselined = 0;
  /// The gaps that the baseline accepts. They are not in `Results`.
  std::vector<Gap> AcceptedGaps;
  /// The comments and baseline entries that hide nothing.
  std::vector<Note> Stale;
};

/// Text shows only the first few of these by default.
struct Detail {
  bool AllGaps = false;
  /// Of the findings that share a cause.
  bool AllLines = false;
};

/// Only JSON and SARIF list the gaps that the baseline accepts.
void printOutcome(llvm::raw_ostream &OS, const CheckOutcome &Outcome,
                  OutputFormat Format, SourceCache &Sources, Detail Wanted);

/// The closing lines: what was checked, and what was found.
void printSummary(llvm::raw_ostream &OS, const CheckOutcome &Outcome);

/// The number of findings of each rule, and where the budget went.
void printStatistics(llvm::raw_ostream &OS, const CheckOutcome &Outcome);

} // namespace umguard::tool

#endif
