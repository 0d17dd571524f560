// How one source file is compiled, whichever compiler the user's build runs.

#ifndef UMGUARD_PASSES_FRONTEND_COMPILECOMMAND_H
#define UMGUARD_PASSES_FRONTEND_COMPILECOMMAND_H

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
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
  /// The compute capabilities that the flags name, as in 87.
  std::set<unsigned> Architectures;
  /// The build's compiler. Both hold for `nvcc -ccbin clang++`, and neither for
  /// GCC or where there is no database.
  bool UsesNvcc = false;
  bool UsesClang = false;
  /// The toolkit that the flags or the compiler's path point to, if any.
  std::string CudaPath;
  /// The targets of the user's build that hold this file, where it tells.
  std::vector<std::string> Targets;

  /// CUDA is taken to be nvcc's unless the build says otherwise.
  bool isReadByNvcc() const {
    return UsesNvcc || (Lang == Language::Cuda && !UsesClang);
  }
  bool isRelocatable() const { return lastIs("-fgpu-rdc", "-fno-gpu-rdc"); }
  bool hasPerThreadStream() const {
    return lastIs("-fgpu-default-stream=per-thread",
                  "-fgpu-default-stream=legacy");
  }
  /// Whether `Flags` has `On`, and no `Off` after it.
  bool lastIs(std::string_view On, std::string_view Off) const {
    return std::find(Flags.rbegin(), Flags.rend(), On) <
           std::find(Flags.rbegin(), Flags.rend(), Off);
  }

  bool operator==(const CompileCommand &) const = default;
};

} // namespace umguard

#endif
