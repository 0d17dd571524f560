// `umguard explain`: prints a rule's page, or lists the rules.

#include "tool/Command.h"
#include "tool/RulePages.h"
#include "tool/RuleSet.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace umguard {
namespace {

class ExplainCommand final : public Command {
public:
  StringRef usage() const override { return "[RULE...]"; }

  StringRef examples() const override {
    return "  umguard explain                 list the rules\n"
           "  umguard explain use-after-free  the harm, a fault and its cure\n";
  }

  Expected<ExitStatus> run(const Arguments &Args) override {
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
};

} // namespace

std::unique_ptr<Command> makeExplainCommand() {
  return std::make_unique<ExplainCommand>();
}

} // namespace umguard
