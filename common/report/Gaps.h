// The catalogue of gaps: the reasons for which code can go unchecked.

#ifndef UMGUARD_COMMON_REPORT_GAPS_H
#define UMGUARD_COMMON_REPORT_GAPS_H

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace umguard {

enum class GapKind : std::uint8_t {
  CompileError,
  InternalError,
  UnknownFunction,
  UnknownTarget,
  Unmodelled,
  Budget,
  Limit,
  Undecided,
  Unobserved,
};

struct GapInfo {
  GapKind Kind;
  /// The value of `kind` in a JSON report.
  std::string_view Name;
  /// One sentence that says what a user can do about it.
  std::string_view Remedy;
};

/// In the order of `GapKind`.
std::span<const GapInfo> allGapKinds();
const GapInfo &gapInfo(GapKind Kind);
std::optional<GapKind> findGapKind(std::string_view Name);

} // namespace umguard

#endif
