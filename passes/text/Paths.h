// Small facts about paths that the whole frontend shares.

#ifndef UMGUARD_PASSES_FRONTEND_PATHS_H
#define UMGUARD_PASSES_FRONTEND_PATHS_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace umguard::frontend {

/// `Path` from `Base`, without `.` or `..`. Symbolic links stay as they are
/// spelt, unless a `..` leads out of one.
std::string resolvePath(llvm::StringRef Path, llvm::StringRef Base = "/");

/// Whether `Path` is `Directory` or lies below it.
bool isWithin(llvm::StringRef Path, llvm::StringRef Directory);

/// Absent for a header, and for a file of any other kind.
std::optional<Language> languageOfSource(llvm::StringRef Path);

bool isHeader(llvm::StringRef Path);

inline bool hasDeviceSide(Language Lang) {
  return Lang == Language::Cuda || Lang == Language::Maca;
}

} // namespace umguard::frontend

#endif
