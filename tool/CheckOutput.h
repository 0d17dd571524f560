// What `check` prints, in each of its formats.

#ifndef UMGUARD_TOOL_CHECKOUTPUT_H
#define UMGUARD_TOOL_CHECKOUTPUT_H

#include "tool/Survey.h"

#include "llvm/Support/raw_ostream.h"

#include <cstdint>

namespace umguard {

enum class OutputFormat : std::uint8_t { Text, Json, Sarif, Github };

/// A survey after the filters, with what they hid.
struct CheckOutcome : Survey {
  std::size_t Files = 0;
  std::size_t PartialFiles = 0;
  std::size_t FailedFiles = 0;
  std::size_t Suppressed = 0;
  std::size_t Baselined = 0;
  std::vector<Note> Stale;
};

/// Text lists only the first gaps, unless `AllGaps` is set.
void printOutcome(llvm::raw_ostream &OS, const CheckOutcome &Outcome,
                  OutputFormat Format, Session &S, bool AllGaps);

/// The closing lines: what was checked, and what was found.
void printSummary(llvm::raw_ostream &OS, const CheckOutcome &Outcome,
                  const Config &Settings);

/// The number of findings of each rule.
void printStatistics(llvm::raw_ostream &OS, const Report &R);

} // namespace umguard

#endif
