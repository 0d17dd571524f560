#include "tool/config/RuleSet.h"

#include "common/report/RulePatterns.h"
#include "tool/support/Errors.h"
#include "tool/support/Values.h"

using namespace llvm;

namespace umguard::tool {

RuleSet RuleSet::defaults() {
  RuleSet Rules;
  for (const RuleInfo &Info : allRules())
    if (Info.OnByDefault)
      Rules.insert(Info.Id);
  return Rules;
}

RuleSet RuleSet::matching(StringRef Glob) {
  Glob.consume_front("umguard-");
  RuleSet Rules;
  for (const Rule Id : rulesMatching(Glob))
    Rules.insert(Id);
  return Rules;
}

bool RuleSet::apply(StringRef Glob) {
  const bool Removes = Glob.consume_front("-");
  const RuleSet Matched = matching(Glob);
  Bits = Removes ? Bits & ~Matched.Bits : Bits | Matched.Bits;
  return !Matched.empty();
}

Error RuleSet::applyList(StringRef Globs) {
  for (StringRef Glob : splitList(Globs))
    if (!apply(Glob))
      return unknownName("rule", Glob.ltrim('-'), ruleNames());
  return Error::success();
}

std::vector<StringRef> ruleNames() {
  std::vector<StringRef> Names;
  for (const RuleInfo &Info : allRules())
    Names.emplace_back(Info.Name);
  return Names;
}

} // namespace umguard::tool
