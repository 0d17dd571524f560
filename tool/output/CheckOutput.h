// What `check` prints, in each of its formats.

#ifndef UMGUARD_TOOL_OUTPUT_CHECKOUTPUT_H
#define UMGUARD_TOOL_OUTPUT_CHECKOUTPUT_H

#include "common/ownership/Platform.h"
#include "common/report/Report.h"
#include "passes/check/AccessCounts.h"
#include "tool/support/SourceCache.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <vector>

namespace umguard::tool {

enum class OutputFormat : std::uint8_t { Text, Json, Sarif, Github };

/// All that a check has to tell.
struct CheckOutcome {
  /// Sorted, with one finding for each rule and line. Paths are absolute.
  Report Results;
  std::vector<Platform> Platforms;
  /// Some file did not compile, or some program did not link.
  bool Failed = false;

  std::size_t Files = 0;
  std::size_t PartialFiles = 0;
  std::size_t FailedFiles = 0;
  /// These count places in the source.
  std::size_t Allocations = 0;
  std::size_t Launches = 0;
  AccessCounts Accesses;

  /// The findings that NOLINT comments hid, and that the baseline hid.
  std::size_t Suppressed = 0;
  std::size_t Baselined = 0;
  /// The comments and baseline entries that hide nothing.
  std::vector<Note> Stale;
};

/// Text lists only the first gaps, unless `AllGaps` is set.
void printOutcome(llvm::raw_ostream &OS, const CheckOutcome &Outcome,
                  OutputFormat Format, SourceCache &Sources, bool AllGaps);

/// The closing lines: what was checked, and what was found.
void printSummary(llvm::raw_ostream &OS, const CheckOutcome &Outcome);

/// The number of findings of each rule.
void printStatistics(llvm::raw_ostream &OS, const Report &R);

} // namespace umguard::tool

#endif
