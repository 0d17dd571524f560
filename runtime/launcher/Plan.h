// What `umguard-run` is about to run, checked before anything starts.

#ifndef UMGUARD_RUNTIME_LAUNCHER_PLAN_H
#define UMGUARD_RUNTIME_LAUNCHER_PLAN_H

#include "runtime/launcher/CommandLine.h"
#include "runtime/options/Suppressions.h"

#include <string>
#include <vector>

namespace umguard {

struct Plan {
  Options Opts;
  /// Those of `UMGUARD_OPTIONS` and then the flags, with absolute paths.
  std::vector<Setting> Settings;
  std::vector<Suppression> Suppressions;
  std::vector<std::string> Arguments;
  /// The paths of the program, and of the library to preload into it.
  std::string Program;
  std::string Library;
};

/// Returns why the program cannot be run as asked, or nothing.
std::string makePlan(const CommandLine &Given, Plan &Out);

} // namespace umguard

#endif
