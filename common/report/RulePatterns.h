// Patterns that select rules by name.

#ifndef UMGUARD_COMMON_REPORT_RULEPATTERNS_H
#define UMGUARD_COMMON_REPORT_RULEPATTERNS_H

#include "common/report/Rules.h"

#include <string_view>
#include <vector>

namespace umguard {

/// The rules whose whole name matches a shell pattern, such as "use-after-*".
std::vector<Rule> rulesMatching(std::string_view Pattern);

} // namespace umguard

#endif
