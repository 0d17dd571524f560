// The `umguard` program: picks the command, and prints its help or its error.

#include "common/ownership/Platform.h"
#include "passes/frontend/build/Toolchain.h"
#include "passes/frontend/parse/Isolation.h"
#include "tool/commands/Command.h"
#include "tool/output/Console.h"
#include "tool/support/Errors.h"
#include "tool/support/Threads.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"

#include <array>

using namespace llvm;
using namespace umguard;
using namespace umguard::tool;

namespace {

constexpr std::array Commands = {
    &InitCommand,       &CheckCommand,    &WaitsCommand, &RewriteCommand,
    &InstrumentCommand, &CompileLauncher, &RunCommand,   &ExplainCommand,
    &LibrariesCommand,  &DoctorCommand};

void printOverview(raw_ostream &OS) {
  OS << "umguard finds, catches and repairs CUDA managed memory bugs.\n\n"
        "Usage: umguard COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command *Info : Commands)
    OS << "  " << left_justify(Info->Name, 12) << Info->Summary << '\n';
  OS << R"(
Options:
  --help      This text; 'umguard COMMAND --help' describes a command
  --version   The versions of umguard and of its Clang

Examples:
  umguard init                     set a project up, and accept its findings
  umguard check -p build           check all that CMake compiles
  umguard check main.cu -- -Iinc   check one file, with its flags
  umguard rewrite main.cu          print the repairs and hints as a diff
  umguard run -- ./app input.dat   apply a Jetson's rules on this GPU

Exit status: 0 clean, 1 findings, 2 failure. 'run' gives 66 for findings.
)";
}

void printHelp(const Command &Chosen) {
  outs() << Chosen.Summary << ".\n\nUsage: umguard " << Chosen.Name << ' '
         << Chosen.Usage << '\n'
         << describeOptions(Chosen.Options);
  if (Chosen.Options & (ForCheck | ForRewrite | ForInit | ForWaits))
    outs() << "\nPlatforms:\n  " << platformSpellings() << '\n';
  outs() << "\nExamples:\n" << Chosen.Examples;
}

Expected<ExitStatus> runCommand(const Command &Chosen,
                                ArrayRef<const char *> Words) {
  Expected<Arguments> Args = parseArguments(Chosen.Options, Words);
  if (!Args)
    return Args.takeError();
  if (Args->has(OPT_help)) {
    printHelp(Chosen);
    return ExitStatus::Clean;
  }
  ColorMode Colors = ColorMode::Auto;
  if (Error E =
          Args->readChoice(OPT_color, Colors, {"auto", "always", "never"}))
    return E;
  setColorMode(Colors);
  return Chosen.Run(*Args);
}

Expected<ExitStatus> dispatch(ArrayRef<const char *> Words) {
  if (Words.empty()) {
    printOverview(errs());
    return ExitStatus::Failure;
  }
  const StringRef First = Words.front();
  if (is_contained({"--help", "-help", "-h"}, First)) {
    printOverview(outs());
    return ExitStatus::Clean;
  }
  if (is_contained({"--version", "-version"}, First)) {
    outs() << "umguard " UMGUARD_VERSION " (Clang " << clangVersion() << ")\n";
    return ExitStatus::Clean;
  }

  if (First == CompileLauncher.Name && Words.size() > 1 && *Words[1] != '-') {
    Expected<int> Status = launchCompiler(Words.drop_front());
    if (!Status)
      return Status.takeError();
    return static_cast<ExitStatus>(*Status);
  }

  std::vector<StringRef> Names;
  for (const Command *Info : Commands)
    Names.push_back(Info->Name);
  Expected<std::size_t> Index = parseChoice("command", First, Names);
  if (!Index)
    return Index.takeError();
  return runCommand(*Commands[*Index], Words.drop_front());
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
  std::vector<const char *> Words(Argv + 1, Argv + Argc);
  if (!Words.empty() && StringRef(Words.front()) == "help") {
    Words.erase(Words.begin());
    Words.emplace_back("--help");
  }
  // Before any handler or thread exists that the user's program could inherit.
  if (!Words.empty() && Words.front() == RunCommand.Name)
    return finish(execRuntime(ArrayRef(Words).drop_front()));

  const InitLLVM Crashes(Argc, Argv);
  setBugReportMsg("umguard has crashed. Please report that, with the command "
                  "and the backtrace below.\n");
  int Status = 0;
  parallelFor(1, 1, [&](std::size_t) { Status = finish(dispatch(Words)); });
  return Status;
}
