#include "passes/rules/AllRules.h"

#include <array>

namespace umguard {

const RuleDefinition &definitionOf(Rule Id) {
  static const std::array All{
#define RULE(Id, ...) define##Id(),
#include "common/report/Rules.def"
  };
  return All[static_cast<std::size_t>(Id)];
}

} // namespace umguard
