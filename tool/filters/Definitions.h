// The functions that each of the user's files defines.

#ifndef UMGUARD_TOOL_FILTERS_DEFINITIONS_H
#define UMGUARD_TOOL_FILTERS_DEFINITIONS_H

#include "passes/frontend/Frontend.h"
#include "tool/support/SourceCache.h"

#include <map>
#include <string>

namespace umguard::tool {

/// Tells a function that was renamed from one that is still there. Links the
/// programs on first use.
class Definitions {
public:
  Definitions(const Build &Compiled, SourceCache &Sources)
      : Compiled(Compiled), Sources(Sources) {}

  /// Whether `File` may still hold the function with this qualified name.
  bool mayHold(const std::string &File, llvm::StringRef Function);

private:
  void index();

  const Build &Compiled;
  SourceCache &Sources;
  bool IsIndexed = false;
  /// By file: the qualified name of each compiled function, and its last part.
  std::map<std::string, std::map<std::string, std::string>> Names;
};

} // namespace umguard::tool

#endif
