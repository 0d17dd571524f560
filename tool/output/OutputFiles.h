// Writing files so that none is lost or half written.

#ifndef UMGUARD_TOOL_OUTPUT_OUTPUTFILES_H
#define UMGUARD_TOOL_OUTPUT_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace umguard::tool {

struct OutputFile {
  std::string Path;
  std::string Bytes;
};

/// Writes all of the files or none, and creates their directories. A file that
/// exists keeps its permissions, owner, extended attributes, and symbolic and
/// hard links; it is left untouched if it already holds those bytes.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> Files);

} // namespace umguard::tool

#endif
