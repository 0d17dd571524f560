// From the paths, database and flags of a command line to compile commands.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_PROJECT_H
#define UMGUARD_PASSES_FRONTEND_BUILD_PROJECT_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace umguard {

/// Relative paths, in flags too, start at `Directory`.
struct ProjectRequest {
  /// Source files, headers, and directories to search. With none: all of the
  /// database, or else all the sources under `Directory`.
  std::vector<std::string> Paths;
  /// `-p`: compile databases, their directories, or Visual Studio's solutions
  /// and projects, which may stand in `Paths` too. If neither these nor `Flags`
  /// are given, one is looked for beside and above the sources.
  std::vector<std::string> Databases;
  /// `--path-map`: a folder as the databases spell it, and where it is here.
  std::vector<std::pair<std::string, std::string>> PathMaps;
  /// Of Visual Studio's projects, as in "Debug|x64". May be empty.
  std::string Configuration;
  /// If any are given, only the database's entries for these targets count.
  std::vector<std::string> Targets;
  /// After `--`: nvcc's or Clang's. They follow those of the database.
  std::vector<std::string> Flags;
  /// From the configuration. They come just before `Flags`.
  std::vector<std::string> ExtraFlags;
  /// Where relative paths in `ExtraFlags` start, if not at `Directory`.
  std::string ExtraFlagsDirectory;
  /// As `Flags`, but they do not stop the search for a database.
  std::vector<std::string> AddedFlags;
  /// Words to drop from the commands of the database.
  std::vector<std::string> RemovedFlags;
  /// Given an absolute path, whether to leave that source out. May be empty.
  std::function<bool(llvm::StringRef)> IsExcluded;
  /// Empty for the working directory.
  std::string Directory;
};

struct Project {
  /// Never empty. Sorted by file, which repeats only with different flags.
  std::vector<CompileCommand> Commands;
  /// The rest of the databases, and the CUDA sources that they lack, but for
  /// what is excluded. These files are compiled only if they define something
  /// that `Commands` need.
  std::vector<CompileCommand> Reserve;
  /// The builds that were used, as `-p` takes them.
  std::vector<std::string> Databases;
  /// Their entries that are excluded.
  std::vector<CompileCommand> Excluded;
  /// What the user should be told, such as a flag that was not understood.
  std::vector<std::string> Notes;
};

/// The error is ready to print. It means that nothing can be checked.
llvm::Expected<Project> loadProject(const ProjectRequest &Request);

} // namespace umguard

#endif
