// How one source file is compiled, whichever compiler the user's build runs.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_COMPILECOMMAND_H
#define UMGUARD_PASSES_FRONTEND_BUILD_COMPILECOMMAND_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace umguard {

enum class Language : std::uint8_t { C, Cxx, Cuda, Maca };

inline bool hasDeviceSide(Language Lang) {
  return Lang == Language::Cuda || Lang == Language::Maca;
}

/// By the file's extension. Absent for a header, and for any other file.
std::optional<Language> languageOfSource(llvm::StringRef Path);
bool isHeader(llvm::StringRef Path);

/// The system that a program is built for.
enum class TargetSystem : std::uint8_t {
  /// Nothing tells, so the source is read as for this machine.
  Unnamed,
  /// Linux on 64-bit Arm, as on a Jetson.
  Aarch64,
  Windows,
};

inline bool isForeign(TargetSystem System) {
  return System != TargetSystem::Unnamed;
}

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
  /// The targets that those are linked with, where it tells.
  std::set<std::string> LinkedTargets;
  TargetSystem System = TargetSystem::Unnamed;
  /// After `--sysroot`.
  std::string Sysroot;
  /// It is parsed as a cross compiler would, with the headers of `System`.
  /// Otherwise this machine's stand in for them; see parse/Systems.h.
  bool IsCrossCompiled = false;
  /// Which of `Architectures` the device side is read for. 0 for the oldest.
  unsigned ReadArchitecture = 0;
  /// The build's database lacks it, so its flags are a neighbour's.
  bool IsUnlisted = false;

  /// CUDA is taken to be nvcc's unless the build says otherwise.
  bool isReadByNvcc() const;
  /// Whether the build asks for relocatable device code, as with `-rdc=true`.
  bool isRelocatable() const;
  /// Whether stream 0 is the per-thread stream.
  bool hasPerThreadStream() const;

  bool operator==(const CompileCommand &) const = default;
};

} // namespace umguard

#endif
