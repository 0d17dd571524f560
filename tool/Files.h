// Paths, and writing files so that none is lost or half written.

#ifndef UMGUARD_TOOL_FILES_H
#define UMGUARD_TOOL_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace umguard {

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

struct OutputFile {
  std::string Path;
  std::string Bytes;
};

/// Writes all of the files or none, and creates their directories. A file that
/// exists keeps its permissions, owner, extended attributes, and symbolic and
/// hard links; it is left untouched if it already holds those bytes.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> Files);

} // namespace umguard

#endif
