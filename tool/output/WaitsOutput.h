// What `waits` prints.

#ifndef UMGUARD_TOOL_OUTPUT_WAITSOUTPUT_H
#define UMGUARD_TOOL_OUTPUT_WAITSOUTPUT_H

#include "common/report/Report.h"
#include "tool/support/SourceCache.h"

#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace umguard::tool {

/// What becomes of the check if one wait is taken away.
struct WaitVerdict {
  /// Where programs share a wait and disagree, the later of these holds.
  enum Need : std::uint8_t { Unneeded, Undecided, Needed };

  std::string Callee;
  Need Is = Unneeded;
  /// The accesses that it protects, or why that is undecided.
  std::vector<Note> Reasons = {};
};

using WaitVerdicts = std::map<Location, WaitVerdict>;

void printWaitsAsText(llvm::raw_ostream &OS, const WaitVerdicts &Waits,
                      SourceCache &Sources);
void printWaitsAsJson(llvm::raw_ostream &OS, const WaitVerdicts &Waits);
void printWaitsSummary(llvm::raw_ostream &OS, const WaitVerdicts &Waits);

} // namespace umguard::tool

#endif
