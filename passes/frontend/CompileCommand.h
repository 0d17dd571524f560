// How one source file is compiled, whichever compiler the user's build runs.

#ifndef UMGUARD_PASSES_FRONTEND_COMPILECOMMAND_H
#define UMGUARD_PASSES_FRONTEND_COMPILECOMMAND_H

#include <cstdint>
#include <string>
#include <vector>

namespace umguard {

enum class Language : std::uint8_t { C, Cxx, Cuda, Maca };

struct CompileCommand {
  /// Absolute, and without `.` or `..`.
  std::string File;
  /// By `-x` or the file's name. C++ that has kernels or launches in it is
  /// still parsed as CUDA or MXMACA.
  Language Lang = Language::Cuda;
  /// The options that bear on the meaning of the source, as Clang spells them
  /// and with absolute paths.
  std::vector<std::string> Flags;
  /// The compute capability, as in 87. 0 if the flags name none.
  unsigned Architecture = 0;
  /// The toolkit that the flags or the compiler's path point to, if any.
  std::string CudaPath;
  /// The targets of the user's build that hold this file, where it tells.
  std::vector<std::string> Targets;

  bool operator==(const CompileCommand &) const = default;
};

} // namespace umguard

#endif
