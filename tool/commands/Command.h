// The commands of umguard. Main.cpp lists them.

#ifndef UMGUARD_TOOL_COMMANDS_COMMAND_H
#define UMGUARD_TOOL_COMMANDS_COMMAND_H

#include "tool/commands/Options.h"

#include <cstdint>

namespace umguard::tool {

enum class ExitStatus : std::uint8_t { Clean = 0, Findings = 1, Failure = 2 };

struct Command {
  llvm::StringLiteral Name;
  llvm::StringLiteral Summary;
  /// What follows the command's name in the usage line.
  llvm::StringLiteral Usage = "";
  /// Lines for the end of `--help`, each indented by two spaces.
  llvm::StringLiteral Examples = "";
  OptionSet Options = OnlyHelp;
  /// Runs on a stack that is large enough for the analysis. An error is
  /// printed, and means `ExitStatus::Failure`.
  llvm::Expected<ExitStatus> (*Run)(const Arguments &) = nullptr;
};

extern const Command InitCommand;
extern const Command CheckCommand;
extern const Command WaitsCommand;
extern const Command RewriteCommand;
extern const Command InstrumentCommand;
extern const Command ExplainCommand;
extern const Command LibrariesCommand;
extern const Command DoctorCommand;

/// `compile` passes its words on to a compiler, and ends with that one's
/// status. Its `Run` serves only a command line that starts with an option, or
/// is empty.
extern const Command CompileLauncher;
llvm::Expected<int> launchCompiler(llvm::ArrayRef<const char *> Words);

/// `run` is another program, with options of its own, so it has no `Run`.
extern const Command RunCommand;
/// Replaces this process with `umguard-run`. Returns only if that fails.
llvm::Error execRuntime(llvm::ArrayRef<const char *> Words);

} // namespace umguard::tool

#endif
