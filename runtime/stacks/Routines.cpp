#include "runtime/stacks/Routines.h"

#include "runtime/stacks/Frames.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

#include <dlfcn.h>

namespace umguard {

/// With the others, a routine's name does not tell: cuBLASLt has a mode for
/// arrays of pointers, cuFFT and TensorRT run the program's device code, and
/// NCCL hands its buffers over in a queue.
static bool namesTell(std::string_view Module) {
  constexpr std::array Libraries{"libcublas.", "libcusparse", "libcusolver.",
                                 "libcurand",  "libcudnn",    "libnpp"};
  return std::ranges::any_of(
      Libraries, [&](const char *Each) { return Module.starts_with(Each); });
}

static bool mayTakePointers(std::string_view Routine) {
  return contains(Routine, "Batch") && !contains(Routine, "StridedBatch") &&
         !contains(Routine, "BatchNorm");
}

bool isInRoutineOnNumbers(StackRef Calls) {
  bool Found = false;
  for (const Address At : Calls->Native) {
    Dl_info Symbol{};
    if (!namesTell(locateInModule(At).moduleName()) ||
        !dladdr(pointerTo(At), &Symbol) || !Symbol.dli_sname)
      continue;
    // One routine may build a table for another.
    if (mayTakePointers(Symbol.dli_sname))
      return false;
    Found = true;
  }
  return Found;
}

} // namespace umguard
