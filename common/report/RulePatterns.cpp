#include "common/report/RulePatterns.h"

#include <string>

#include <fnmatch.h>

namespace umguard {

std::vector<Rule> rulesMatching(std::string_view Pattern) {
  const std::string Terminated(Pattern);
  std::vector<Rule> Matching;
  for (const RuleInfo &Info : allRules())
    if (fnmatch(Terminated.c_str(), std::string(Info.Name).c_str(), 0) == 0)
      Matching.push_back(Info.Id);
  return Matching;
}

} // namespace umguard
