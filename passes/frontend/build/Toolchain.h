// What this machine offers to the parser.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_TOOLCHAIN_H
#define UMGUARD_PASSES_FRONTEND_BUILD_TOOLCHAIN_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace umguard {

struct CudaToolkit {
  /// The directory that holds `include/cuda_runtime.h`.
  std::string Path;
  /// As `CUDA_VERSION` has it, so 13000 for 13.0.
  unsigned Version = 0;
};

/// The toolkit at `Path`, if there is one.
std::optional<CudaToolkit> cudaToolkitAt(llvm::StringRef Path);

/// The first of: `$UMGUARD_CUDA_PATH` (which alone decides if set, and may be
/// "none"), `Preferred`, `$CUDA_PATH`, `$CUDA_HOME`, the nvcc on `$PATH`, and
/// the usual places.
std::optional<CudaToolkit> findCudaToolkit(llvm::StringRef Preferred = "");

/// The directory of Clang's built-in headers. Empty if they are not installed.
std::string findResourceDirectory();

/// The version of the Clang that this program was built with, as in "22.1.8".
std::string clangVersion();

} // namespace umguard

#endif
