// The rule catalogue, shared by `check`, `run`, SARIF and `explain`.

#ifndef UMGUARD_COMMON_REPORT_RULES_H
#define UMGUARD_COMMON_REPORT_RULES_H

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace umguard {

enum class Rule : std::uint8_t {
#define RULE(Id, ...) Id,
#include "common/report/Rules.def"
};

enum class Severity : std::uint8_t { Error, Warning };

struct RuleInfo {
  Rule Id;
  /// Also the stem of the rule's page and of its tests.
  std::string_view Name;
  Severity DefaultSeverity;
  bool OnByDefault;
  /// One sentence that says what is wrong.
  std::string_view Summary;
  /// One or two sentences that say what to do about it.
  std::string_view Remedy;
};

/// In the order of `Rule`.
std::span<const RuleInfo> allRules();
const RuleInfo &ruleInfo(Rule R);
std::optional<Rule> findRule(std::string_view Name);
std::string_view severityName(Severity S);

} // namespace umguard

#endif
