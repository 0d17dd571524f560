// The subcommands of umguard. Main.cpp holds their table.

#ifndef UMGUARD_TOOL_COMMAND_H
#define UMGUARD_TOOL_COMMAND_H

#include "tool/Options.h"

#include <cstdint>
#include <memory>

namespace umguard {

enum class ExitStatus : std::uint8_t { Clean = 0, Findings = 1, Failure = 2 };

class Command {
public:
  virtual ~Command() = default;

  /// What follows the command's name in the usage line.
  virtual llvm::StringRef usage() const = 0;
  /// Lines for the end of `--help`, each indented by two spaces.
  virtual llvm::StringRef examples() const = 0;

  virtual void declareOptions(OptionParser &) {}

  /// Runs on a stack that is large enough for `analyze`. An error is printed,
  /// and means `ExitStatus::Failure`.
  virtual llvm::Expected<ExitStatus> run(const Arguments &Args) = 0;
};

std::unique_ptr<Command> makeCheckCommand();
std::unique_ptr<Command> makeRewriteCommand();
std::unique_ptr<Command> makeExplainCommand();
std::unique_ptr<Command> makeDoctorCommand();
std::unique_ptr<Command> makeInstrumentCommand();

/// Replaces this process with `umguard-run`. Returns only if that fails.
llvm::Error execRuntime(llvm::ArrayRef<llvm::StringRef> Words);

} // namespace umguard

#endif
