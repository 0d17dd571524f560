// From addresses to functions and lines.

#ifndef UMGUARD_RUNTIME_STACKS_SYMBOLIZER_H
#define UMGUARD_RUNTIME_STACKS_SYMBOLIZER_H

#include "runtime/stacks/Frames.h"

#include <map>
#include <string>
#include <vector>

struct backtrace_state;

namespace umguard {

/// Reads the debug information of this process with libbacktrace. The caller
/// serialises all use.
class Symbolizer {
public:
  /// Unless `Enabled`, frames have only modules and offsets. `Program`, if
  /// given, is an addr2line to ask instead of libbacktrace.
  Symbolizer(bool Enabled, const std::string &Program);

  /// Without the runtime's own frames, and none beyond `main`. Python's frames
  /// take the place of the interpreter's.
  std::vector<Frame> frames(StackRef Calls);

private:
  std::vector<Frame> nativeFrames(StackRef Calls);
  std::vector<Frame> resolve(Address At);
  std::vector<Frame> askLibrary(Address At);

  const bool Enabled;
  const std::string Program;
  backtrace_state *DebugInfo = nullptr;
  /// How many modules the process had loaded when that was read.
  std::uint64_t ModulesRead = 0;
  std::map<Address, std::vector<Frame>> Known;
};

} // namespace umguard

#endif
