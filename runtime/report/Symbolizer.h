// From addresses to functions and lines, and to the user's own line.

#ifndef UMGUARD_RUNTIME_REPORT_SYMBOLIZER_H
#define UMGUARD_RUNTIME_REPORT_SYMBOLIZER_H

#include "common/report/Report.h"
#include "runtime/report/Stack.h"

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace umguard {

/// A function in a stack. An inlined call has a frame of its own.
struct Frame {
  /// Demangled. Empty if unknown, as is the location.
  std::string Function;
  Location Loc;
  std::string Module;
  Address Offset = 0;
};

/// A frame with only the module and the offset of `At`.
Frame locateInModule(Address At);

/// Set on a thread while it starts addr2line, which runs without the runtime.
inline constinit thread_local bool StartingOwnTool = false;

/// Runs addr2line on the modules of this process.
class Symbolizer {
public:
  /// An empty `Program` gives modules and offsets only.
  explicit Symbolizer(std::string Program) : Program(std::move(Program)) {}

  /// The path of `Wanted`, or by default of any addr2line. Empty if missing.
  static std::string locate(const std::string &Wanted);

  /// Looks up many stacks with one process for each module.
  void prepare(std::span<const StackRef> Stacks);

  /// Without the runtime's own frames, and none beyond `main`.
  std::vector<Frame> frames(StackRef Calls);

private:
  std::string Program;
  std::map<Address, std::vector<Frame>> Known;
};

/// The frames of each address in the output of `addr2line -a -f -i -C`.
std::vector<std::vector<Frame>> parseAddr2line(std::string_view Output);

/// The innermost frame of the user's own code: not a system header, a library
/// or a launch stub that nvcc generated. Null only if there are no frames.
const Frame *userFrame(std::span<const Frame> Frames);

/// Starts at the call into CUDA, or for `<<<>>>` at the launch itself: the
/// frames within are nameless or generated.
std::span<const Frame> withoutCudaInternals(std::span<const Frame> Frames);

/// Whether the call came through a library of NVIDIA's other than cudart.
bool passesThroughCudaLibrary(StackRef Calls);

/// The name itself if it is not mangled.
std::string demangle(const char *Name);

/// "ns::f<int>" for "void ns::f<int>(int*)".
std::string_view functionName(std::string_view Signature);

/// "f<...>" for a name whose template arguments are too long to read.
std::string abbreviate(std::string_view Name);

/// The types in a demangled signature's parameter list.
std::vector<std::string_view> parameterTypes(std::string_view Signature);

} // namespace umguard

#endif
