// What each compiler option means to us.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_FLAGTABLE_H
#define UMGUARD_PASSES_FRONTEND_BUILD_FLAGTABLE_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace umguard::frontend {

enum class FlagAction : std::uint8_t {
  /// It does not bear on the meaning of the source.
  Drop,
  /// It may, but we cannot follow it, so the user is told.
  Ignore,
  /// Pass the word on as it is.
  Keep,
  /// Pass `FlagSpec::Spelling` on in its place.
  Replace,
  Directory,
  ForcedInclude,
  Macro,
  Standard,
  Language,
  Architecture,
  DefaultStream,
  Relocatable,
  HostCompiler,
  HostOptions,
  PreprocessorOptions,
  ResponseFile,
  Sysroot,
  /// The value names the system to compile for.
  Triple,
  CudaPath,
  Output,
};

enum class FlagForm : std::uint8_t {
  /// Exactly the name.
  Switch,
  /// Any word that starts with the name.
  Prefix,
  /// `NAME VALUE` or `NAME=VALUE`.
  Value,
  /// Those, or `NAMEVALUE`.
  JoinedValue,
};

struct FlagSpec {
  /// Separated by spaces.
  llvm::StringRef Names;
  FlagForm Form = FlagForm::Switch;
  FlagAction Action = FlagAction::Drop;
  /// How Clang spells it.
  llvm::StringRef Spelling;
  bool NvccOnly = false;
};

struct FlagMatch {
  const FlagSpec *Spec = nullptr;
  /// Absent if the option takes none, or takes the next word.
  std::optional<llvm::StringRef> Value;

  bool needsNextWord() const { return !Value && Spec->Form >= FlagForm::Value; }
};

/// The option of nvcc, GCC or Clang with the longest name that fits `Word`.
std::optional<FlagMatch> matchFlag(llvm::StringRef Word);
/// Likewise for `cl.exe`, whose options start with `/` or `-`.
std::optional<FlagMatch> matchMsvcFlag(llvm::StringRef Word);

} // namespace umguard::frontend

#endif
