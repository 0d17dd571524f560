#include "common/report/Gaps.h"

#include <array>

namespace umguard {
namespace {

constexpr auto GapCatalogue = std::to_array<GapInfo>({
    {GapKind::CompileError, "compile-error",
     "Give umguard the flags and headers of your build."},
    {GapKind::InternalError, "internal-error",
     "Report this fault of umguard's, and exclude the file meanwhile."},
    {GapKind::UnknownFunction, "unknown-function",
     "Add the function's source, or describe it under 'libraries'."},
    {GapKind::UnknownTarget, "unknown-target",
     "Add the source that sets the function pointer or makes the object."},
    {GapKind::Unmodelled, "unmodelled", "Review what this call does."},
    {GapKind::Budget, "budget", "Raise --budget, or check less at a time."},
    {GapKind::Limit, "limit", "Test this code with 'umguard run'."},
    {GapKind::Undecided, "undecided",
     "Review this line, or test it with 'umguard run'."},
    {GapKind::Unobserved, "unobserved",
     "Check this code with 'umguard check'."},
});

} // namespace

std::span<const GapInfo> allGapKinds() { return GapCatalogue; }

const GapInfo &gapInfo(GapKind Kind) {
  return GapCatalogue[static_cast<std::size_t>(Kind)];
}

std::optional<GapKind> findGapKind(std::string_view Name) {
  for (const GapInfo &Info : GapCatalogue)
    if (Info.Name == Name)
      return Info.Kind;
  return std::nullopt;
}

} // namespace umguard
