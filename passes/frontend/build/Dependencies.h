// Tells the user's code from the other projects that it is built with.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_DEPENDENCIES_H
#define UMGUARD_PASSES_FRONTEND_BUILD_DEPENDENCIES_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

namespace umguard::frontend {

class ProjectTops {
public:
  /// The nearest folder above `Path` that is a checkout, a copy with its
  /// licence, or a prefix of installed files. Empty if there is none.
  const std::string &above(llvm::StringRef Path);

private:
  llvm::StringMap<std::string> Known;
};

/// The tops of the projects that hold none of `OwnPaths`, and have a target
/// that the rest of the build links.
std::set<std::string> findDependencies(llvm::ArrayRef<CompileCommand> Commands,
                                       llvm::ArrayRef<std::string> OwnPaths);

} // namespace umguard::frontend

#endif
