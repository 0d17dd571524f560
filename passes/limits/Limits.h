// The caps that keep the analysis finite. Limits.def is their table.

#ifndef UMGUARD_PASSES_LIMITS_LIMITS_H
#define UMGUARD_PASSES_LIMITS_LIMITS_H

#include <array>
#include <cstdint>
#include <string_view>

namespace umguard {

enum class Limit : std::uint8_t {
#define LIMIT(Name, ...) Name,
#include "passes/limits/Limits.def"
};

/// What becomes of the result when a cap is passed.
enum class Consequence : std::uint8_t {
  /// It covers more cases than can happen, so what follows only may hold.
  Widens,
  /// Values are dropped, and what depends on them counts as forgotten.
  Forgets,
  /// Something is not checked, and the report says so.
  Gap,
};

struct LimitInfo {
  unsigned Value;
  Consequence Beyond;
  std::string_view Text;
};

/// In the order of `Limit`.
inline constexpr auto AllLimits = std::to_array<LimitInfo>({
#define LIMIT(Name, Value, Beyond, Text) {Value, Consequence::Beyond, Text},
#include "passes/limits/Limits.def"
});

constexpr const LimitInfo &limitInfo(Limit Cap) {
  return AllLimits[static_cast<std::size_t>(Cap)];
}

/// The most that `Cap` allows.
constexpr unsigned most(Limit Cap) { return limitInfo(Cap).Value; }

} // namespace umguard

#endif
