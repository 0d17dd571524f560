// A temporary view of the file system in which some files have other contents,
// for a compiler that has no overlays. All else in it is a symbolic link, so
// every `#include` finds what it would in the original.

#ifndef UMGUARD_TOOL_OUTPUT_SOURCEMIRROR_H
#define UMGUARD_TOOL_OUTPUT_SOURCEMIRROR_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>

namespace umguard::tool {

class SourceMirror {
public:
  SourceMirror() = default;
  SourceMirror(const SourceMirror &) = delete;
  SourceMirror &operator=(const SourceMirror &) = delete;
  ~SourceMirror();

  /// `Files` holds bytes by absolute path. Those paths need not exist.
  llvm::Error create(const std::map<std::string, std::string> &Files);
  /// Put before an absolute path, it gives that path in the mirror.
  const std::string &root() const { return Root; }

private:
  std::string Root;
};

} // namespace umguard::tool

#endif
