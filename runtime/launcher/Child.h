// Starting the checked program.

#ifndef UMGUARD_RUNTIME_LAUNCHER_CHILD_H
#define UMGUARD_RUNTIME_LAUNCHER_CHILD_H

#include <string>
#include <vector>

namespace umguard {

struct Ending {
  /// As a shell gives it: 128 plus the signal, if there was one.
  int Status = 0;
  int Signal = 0;
  /// Why the program could not start. Empty if it did.
  std::string Error;
};

/// Runs the program in this process's environment and waits for it. Signals
/// that ask the launcher to stop are passed on.
Ending runToEnd(const std::string &Path, std::vector<std::string> Arguments);

/// Dies of the signal too, so that the caller sees the program's own crash.
void repeatSignal(int Signal);

} // namespace umguard

#endif
