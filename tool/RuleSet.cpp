#include "tool/RuleSet.h"

#include "tool/Errors.h"
#include "tool/Options.h"

#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace umguard {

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
  Expected<GlobPattern> Pattern = GlobPattern::create(Glob);
  if (!Pattern) {
    consumeError(Pattern.takeError());
    return Rules;
  }
  for (const RuleInfo &Info : allRules())
    if (Pattern->match(Info.Name))
      Rules.insert(Info.Id);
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

} // namespace umguard
