// Makes paths absolute and compares them.

#ifndef UMGUARD_PASSES_TEXT_PATHS_H
#define UMGUARD_PASSES_TEXT_PATHS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace umguard::text {

/// `Path` from `Base`, without `.` or `..`. Symbolic links stay as they are
/// spelt, unless a `..` leads out of one.
std::string resolvePath(llvm::StringRef Path, llvm::StringRef Base = "/");

/// Whether `Path` is `Directory` or lies below it.
bool isWithin(llvm::StringRef Path, llvm::StringRef Directory);

} // namespace umguard::text

#endif
