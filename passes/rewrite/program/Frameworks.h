// Tells the headers of other projects from the user's own.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_FRAMEWORKS_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_FRAMEWORKS_H

#include "passes/rewrite/program/EventGraph.h"

#include "llvm/ADT/StringMap.h"

namespace umguard::rewrite {

class Frameworks {
public:
  /// Whether the first frame is in a header of some project, and a source
  /// outside that project is among its callers.
  bool holdInnermost(llvm::ArrayRef<Position> Frames);

private:
  /// The top of the project that a directory belongs to, or empty.
  const std::string &projectOf(llvm::StringRef Directory);

  llvm::StringMap<std::string> Projects;
};

} // namespace umguard::rewrite

#endif
