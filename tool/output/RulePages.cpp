#include "tool/output/RulePages.h"

#include <initializer_list>
#include <utility>

namespace umguard::tool {

std::string_view rulePage(Rule Id) {
  const std::initializer_list<std::pair<std::string_view, std::string_view>>
      Pages = {
#include "RulePages.inc"
      };
  for (const auto &[Name, Text] : Pages)
    if (Name == ruleInfo(Id).Name)
      return Text;
  return {};
}

} // namespace umguard::tool
