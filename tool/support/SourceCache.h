// The user's sources, each read once, as the frontend decodes them.

#ifndef UMGUARD_TOOL_SUPPORT_SOURCECACHE_H
#define UMGUARD_TOOL_SUPPORT_SOURCECACHE_H

#include "common/report/Report.h"
#include "common/support/SourceLines.h"

#include "llvm/ADT/StringMap.h"

#include <optional>

namespace umguard::tool {

class SourceCache {
public:
  /// Null if the file cannot be read.
  const SourceLines *file(llvm::StringRef Path);
  /// Empty if there is no such line.
  llvm::StringRef line(const Location &Loc);

private:
  llvm::StringMap<std::optional<SourceLines>> Files;
};

} // namespace umguard::tool

#endif
