// Patterns that name files and directories, much as in .gitignore.

#ifndef UMGUARD_TOOL_CONFIG_PATHPATTERN_H
#define UMGUARD_TOOL_CONFIG_PATHPATTERN_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace umguard::tool {

/// `*`, `?` and `[...]` match within a name, and `**` matches any number of
/// directories. A pattern with no slash before its end matches at any depth. A
/// match of a directory covers all that is in it.
struct PathPattern {
  std::string Text;
  /// The absolute directory at which `Text` starts.
  std::string Base;

  bool matches(llvm::StringRef AbsolutePath) const;
};

} // namespace umguard::tool

#endif
