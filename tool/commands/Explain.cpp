// `umguard explain`: prints a rule's page, or lists the rules.

#include "tool/commands/Command.h"
#include "tool/config/RuleSet.h"
#include "tool/output/RulePages.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace umguard::tool {

static Expected<ExitStatus> runExplain(const Arguments &Args) {
  if (Args.Operands.empty())
    for (const RuleInfo &Info : allRules())
      outs() << Info.Name << "\n    " << Info.Summary << '\n';
  for (const std::string &Name : Args.Operands) {
    Expected<std::size_t> Index = parseChoice("rule", Name, ruleNames());
    if (!Index)
      return Index.takeError();
    outs() << rulePage(allRules()[*Index].Id);
  }
  return ExitStatus::Clean;
}

const Command ExplainCommand = {
    .Name = "explain",
    .Summary = "Print a rule's page",
    .Usage = "[RULE...]",
    .Examples = R"(  umguard explain                 list the rules
  umguard explain use-after-free  the harm, a fault and its cure
)",
    .Run = runExplain,
};

} // namespace umguard::tool
