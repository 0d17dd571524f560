// The arguments of `umguard-run`.

#ifndef UMGUARD_RUNTIME_LAUNCHER_COMMANDLINE_H
#define UMGUARD_RUNTIME_LAUNCHER_COMMANDLINE_H

#include "runtime/options/Options.h"

namespace umguard {

struct CommandLine {
  std::vector<Setting> Settings;
  /// The program and its arguments.
  std::vector<std::string> Program;
  bool Help = false;
  bool Version = false;
};

/// `Words` are those of `main`. Flags end at `--` or at the first word that is
/// not one. Returns an error, or nothing.
std::string parseCommandLine(std::span<const char *const> Words,
                             CommandLine &Out);

std::string helpText();

} // namespace umguard

#endif
