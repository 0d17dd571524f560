// The options of nvcc, GCC, Clang and MSVC, reduced to those that shape the
// source.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_FLAGS_H
#define UMGUARD_PASSES_FRONTEND_BUILD_FLAGS_H

#include "passes/frontend/build/CompileCommand.h"
#include "passes/frontend/build/PathMap.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

struct FlagContext {
  /// Where relative paths start.
  std::string Directory = "/";
  /// Values are lists with commas, as nvcc reads them. An option that only nvcc
  /// has implies this.
  bool IsNvcc = false;
  /// Words to drop, in response files too.
  std::vector<std::string> Removed = {};
  /// Where response files are read.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files =
      llvm::vfs::getRealFileSystem();
  /// The options are those of `cl.exe`, even where they start with a dash.
  bool IsMsvc = false;
  /// On Windows, nvcc's host compiler is `cl.exe`, and quoting differs.
  PathMap Paths = {};
};

struct TranslatedFlags {
  /// One word for each option, with the value joined on, in the order in which
  /// the preprocessor gets them. Translating them again changes nothing.
  std::vector<std::string> Flags;
  std::optional<Language> Lang;
  std::set<unsigned> Architectures;
  /// nvcc was told to use Clang as its host compiler.
  bool HostIsClang = false;
  std::string CudaPath;
  std::string Sysroot;
  TargetSystem System = TargetSystem::Unnamed;
  /// The absolute path after `-o`.
  std::string Output;
  /// Options that may shape the source, and that are not followed.
  std::vector<std::string> Unknown;
  /// Words that are not options.
  std::vector<std::string> Inputs;
};

/// `Words` does not begin with the compiler. Fails on a missing value, and on a
/// response file that cannot be read or that names itself.
llvm::Expected<TranslatedFlags>
translateFlags(llvm::ArrayRef<std::string> Words, const FlagContext &Context);

/// Whether `Word`, which follows `Previous` in a list, is really an option with
/// its value, or several options, that only a shell would part.
bool needsSplitting(llvm::StringRef Word, llvm::StringRef Previous);

/// Splits a command at the spaces that no quote or backslash protects.
std::vector<std::string> splitCommand(llvm::StringRef Command,
                                      bool IsWindows = false);

/// The system that a triple, or the name of a cross compiler, stands for.
TargetSystem systemOfTool(llvm::StringRef Name);

} // namespace umguard::frontend

#endif
