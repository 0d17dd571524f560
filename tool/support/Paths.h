// Paths as the user gives them, and as messages show them.

#ifndef UMGUARD_TOOL_SUPPORT_PATHS_H
#define UMGUARD_TOOL_SUPPORT_PATHS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace umguard::tool {

const std::string &workingDirectory();

/// Without `.` or `..`. A relative path starts at `Base`.
std::string absolutePath(llvm::StringRef Path,
                         llvm::StringRef Base = workingDirectory());

/// `Path` from `Base`, if it lies below that directory as it is spelt or once
/// symbolic links are followed. Otherwise `Path` itself.
std::string pathFrom(llvm::StringRef Base, llvm::StringRef Path);

/// As messages show it: relative, if it lies below the working directory.
std::string displayPath(llvm::StringRef Path);

/// The nearest of `Directory` and its ancestors that holds one of the `Names`.
/// Empty if none does.
std::string findUpwards(llvm::StringRef Directory,
                        llvm::ArrayRef<llvm::StringRef> Names);

/// `Path`, which need not exist, with its symbolic links followed.
std::string realPath(llvm::StringRef Path);

/// The deepest path that is, or holds, each of the absolute `Paths`.
std::string commonAncestor(llvm::ArrayRef<std::string> Paths);
/// The deepest directory that holds all of the absolute `Files`.
std::string commonDirectory(llvm::ArrayRef<std::string> Files);

} // namespace umguard::tool

#endif
