// Finds and opens the files that describe a build.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_DATABASESEARCH_H
#define UMGUARD_PASSES_FRONTEND_BUILD_DATABASESEARCH_H

#include "passes/frontend/build/Project.h"

#include "passes/frontend/build/Database.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// What `-p Path` names: a database, a solution or a project, a build folder,
/// or a workspace with a build folder for each package.
llvm::Expected<std::vector<Database>> openBuild(const std::string &Path,
                                                const ProjectRequest &Request);

/// The build of the project whose top is `Directory`, as a path for
/// `openBuild`. Of several it takes the newest. Empty if there is none.
std::string findBuildIn(llvm::StringRef Directory);

} // namespace umguard::frontend

#endif
