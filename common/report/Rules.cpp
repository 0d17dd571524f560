#include "common/report/Rules.h"

#include <array>

namespace umguard {
namespace {

constexpr auto Catalogue = std::to_array<RuleInfo>({
#define RULE(Id, Name, Level, OnByDefault, Summary, Remedy)                    \
  {Rule::Id, Name, Severity::Level, OnByDefault, Summary, Remedy},
#include "common/report/Rules.def"
});

} // namespace

std::span<const RuleInfo> allRules() { return Catalogue; }

const RuleInfo &ruleInfo(Rule R) {
  return Catalogue[static_cast<std::size_t>(R)];
}

std::optional<Rule> findRule(std::string_view Name) {
  for (const RuleInfo &Info : Catalogue)
    if (Info.Name == Name)
      return Info.Id;
  return std::nullopt;
}

std::string_view severityName(Severity S) {
  return S == Severity::Error ? "error" : "warning";
}

} // namespace umguard
