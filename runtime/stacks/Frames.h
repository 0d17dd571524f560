// The frames of a stack, and which of them is the user's own code.

#ifndef UMGUARD_RUNTIME_STACKS_FRAMES_H
#define UMGUARD_RUNTIME_STACKS_FRAMES_H

#include "common/report/Report.h"
#include "runtime/stacks/Stack.h"

#include <span>
#include <string>

namespace umguard {

/// A function in a stack. An inlined call has a frame of its own.
struct Frame {
  /// Demangled. Empty if unknown, as is the location.
  std::string Function;
  Location Loc;
  /// The path of the executable or library, and the instruction within it.
  std::string Module;
  Address Offset = 0;
  /// Such a frame has no module.
  bool IsPython = false;

  std::string moduleName() const;
};

/// A frame with only the module and the offset of `At`.
Frame locateInModule(Address At);

/// "file.cu:12", or "(module+0x12)" without line tables.
std::string describePlace(const Frame &F);

/// The innermost frame of the user's own code: not a system header, a library
/// or a launch stub that nvcc generated. Null only if there are no frames.
const Frame *userFrame(std::span<const Frame> Frames);

/// Likewise among the Python frames. Null if there are none.
const Frame *userPythonFrame(std::span<const Frame> Frames);
/// Whether it is a native frame of the Python interpreter itself.
bool isInterpreter(const Frame &F);
/// Starts at the call into CUDA, or for `<<<>>>` at the launch itself: the
/// frames within are nameless or generated.
std::span<const Frame> withoutCudaInternals(std::span<const Frame> Frames);

/// Whether the call came through a library of NVIDIA's other than cudart.
bool passesThroughCudaLibrary(StackRef Calls);

/// Whether the innermost frame is one of `std::atomic`, `cuda::atomic` or their
/// kin.
bool isInAtomic(std::span<const Frame> Frames);

} // namespace umguard

#endif
