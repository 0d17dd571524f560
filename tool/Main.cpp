#include "passes/frontend/Toolchain.h"
#include "tool/Command.h"
#include "tool/Console.h"
#include "tool/Errors.h"
#include "tool/Threads.h"

#include "passes/frontend/Isolation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"

#include <array>

using namespace llvm;
using namespace umguard;

namespace {

struct CommandInfo {
  StringRef Name;
  StringRef Summary;
  /// Null for `run`, which is another program.
  std::unique_ptr<Command> (*Make)();
};

const auto Commands = std::to_array<CommandInfo>({
    {"check", "Report managed memory bugs in a whole program",
     makeCheckCommand},
    {"rewrite", "Repair those bugs, and insert hints against paging",
     makeRewriteCommand},
    {"instrument", "Bring __managed__ variables under the runtime",
     makeInstrumentCommand},
    {"run", "Check an unmodified binary as it runs on a GPU", nullptr},
    {"explain", "Print a rule's page", makeExplainCommand},
    {"doctor", "Show what this machine offers", makeDoctorCommand},
});

void printOverview(raw_ostream &OS) {
  OS << "umguard finds, catches and repairs CUDA managed memory bugs.\n\n"
        "Usage: umguard COMMAND [OPTIONS]\n\nCommands:\n";
  for (const CommandInfo &Info : Commands)
    OS << "  " << left_justify(Info.Name, 12) << Info.Summary << '\n';
  OS << R"(
Options:
  --help      This text; 'umguard COMMAND --help' describes a command
  --version   The versions of umguard and of its Clang

Examples:
  umguard check -p build           check all that CMake compiles
  umguard check main.cu -- -Iinc   check one file, with its flags
  umguard rewrite main.cu          print the repairs and hints as a diff
  umguard run -- ./app input.dat   apply a Jetson's rules on this GPU

Exit status: 0 clean, 1 findings, 2 failure. 'run' gives 66 for findings.
)";
}

Expected<ExitStatus> runCommand(const CommandInfo &Info,
                                ArrayRef<StringRef> Words) {
  const std::unique_ptr<Command> Chosen = Info.Make();
  OptionParser Parser;
  bool Help = false;
  Parser.flag("--help", "Print this text", Help);
  Chosen->declareOptions(Parser);
  Expected<Arguments> Args = Parser.parse(Words);
  if (!Args)
    return Args.takeError();
  if (!Help)
    return Chosen->run(*Args);

  outs() << Info.Summary << ".\n\nUsage: umguard " << Info.Name << ' '
         << Chosen->usage() << '\n'
         << Parser.help() << "\nExamples:\n"
         << Chosen->examples();
  return ExitStatus::Clean;
}

Expected<ExitStatus> dispatch(ArrayRef<StringRef> Words) {
  if (Words.empty()) {
    printOverview(errs());
    return ExitStatus::Failure;
  }
  if (is_contained({"--help", "-help", "-h"}, Words.front())) {
    printOverview(outs());
    return ExitStatus::Clean;
  }
  if (is_contained({"--version", "-version"}, Words.front())) {
    outs() << "umguard " UMGUARD_VERSION " (Clang " << clangVersion() << ")\n";
    return ExitStatus::Clean;
  }

  std::vector<StringRef> Names;
  for (const CommandInfo &Info : Commands)
    Names.push_back(Info.Name);
  Expected<std::size_t> Index = parseChoice("command", Words.front(), Names);
  if (!Index)
    return Index.takeError();
  return runCommand(Commands[*Index], Words.drop_front());
}

int finish(Expected<ExitStatus> Result) {
  ExitStatus Status = ExitStatus::Failure;
  outs().flush();
  if (Error E = std::move(Result).moveInto(Status))
    printError(toString(std::move(E)));
  if (Error Crashes = frontend::takeCrashes()) {
    printError(toString(std::move(Crashes)));
    Status = ExitStatus::Failure;
  }
  if (outs().has_error()) {
    printError("cannot write the output: " + outs().error().message());
    outs().clear_error();
    Status = ExitStatus::Failure;
  }
  return static_cast<int>(Status);
}

} // namespace

int main(int Argc, char **Argv) {
  setColorMode(ColorMode::Auto);
  std::vector<StringRef> Words(Argv + 1, Argv + Argc);
  if (!Words.empty() && Words.front() == "help") {
    Words.erase(Words.begin());
    Words.emplace_back("--help");
  }
  // Before any handler or thread exists that the user's program could inherit.
  if (!Words.empty() && Words.front() == "run")
    return finish(execRuntime(ArrayRef(Words).drop_front()));

  const InitLLVM Crashes(Argc, Argv);
  setBugReportMsg("umguard has crashed. Please report that, with the command "
                  "and the backtrace below.\n");
  int Status = 0;
  parallelFor(1, 1, [&](std::size_t) { Status = finish(dispatch(Words)); });
  return Status;
}
