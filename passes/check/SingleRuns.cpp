#include "passes/check/SingleRuns.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

namespace umguard {
namespace {

bool calls(const llvm::Module &Code, llvm::StringRef Name) {
  const llvm::Function *F = Code.getFunction(Name);
  return F && !F->use_empty();
}

bool setsEnvironment(const llvm::Module &Code) {
  return calls(Code, "setenv") || calls(Code, "putenv");
}

/// Whether the command line or the environment can steer the program.
bool hasOptions(const llvm::Module &Code) {
  const llvm::Function *Main = Code.getFunction("main");
  return Main && (calls(Code, "getenv") ||
                  (!Main->arg_empty() && !Main->getArg(0)->use_empty()));
}

bool scansInput(const llvm::Module &Code, const Functions &Summaries) {
  return llvm::any_of(Code, [&](const llvm::Function &F) {
    const libraries::Description *Model = Summaries[F].Model;
    return Model && Model->HandledBy == libraries::Handler::Scan &&
           !F.use_empty();
  });
}

/// The literals that look like `--async`. One like `--size=` gets a value.
std::vector<std::string> spelledOptions(const llvm::Module &Code) {
  static const llvm::Regex Option("^--?[A-Za-z][-_A-Za-z0-9]*=?$");
  std::vector<std::string> Found;
  for (const llvm::GlobalVariable &Literal : Code.globals())
    if (llvm::StringRef Text;
        Found.size() < most(Limit::TriedOptions) &&
        llvm::getConstantStringInfo(&Literal, Text) && Option.match(Text) &&
        !llvm::is_contained({"-h", "--help", "--version"}, Text))
      Found.push_back(Text.str() + (Text.ends_with("=") ? "1" : ""));
  return Found;
}

} // namespace

std::vector<EngineOptions> singleRuns(const PreparedProgram &Input,
                                      const Target &Machine, bool Several) {
  std::vector<EngineOptions> Runs;
  if (setsEnvironment(Input.Code))
    return Runs;
  auto Add = [&]() -> EngineOptions & {
    return Runs.emplace_back(
        EngineOptions{.Machine = Machine, .PlainStart = true});
  };
  if (hasOptions(Input.Code))
    Add();
  if (Several && scansInput(Input.Code, Input.Summaries))
    Add().SampleInput = true;
  if (!Several || !hasOptions(Input.Code))
    return Runs;
  const std::vector<std::string> Options = spelledOptions(Input.Code);
  for (const std::string &One : Options)
    Add().Arguments = {One};
  if (Options.size() > 1)
    Add().Arguments = Options;
  return Runs;
}

} // namespace umguard
