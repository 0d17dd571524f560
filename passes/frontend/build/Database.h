// What a build tells of its sources, whichever tool describes it.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_DATABASE_H
#define UMGUARD_PASSES_FRONTEND_BUILD_DATABASE_H

#include "passes/frontend/build/CompileCommand.h"
#include "passes/frontend/build/PathMap.h"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

inline constexpr std::uint64_t MaxDatabaseBytes = std::uint64_t{512} << 20;

struct DatabaseEntry {
  std::string Directory;
  std::string File;
  /// The compiler, past any launcher such as ccache, and then its arguments.
  std::vector<std::string> Words;
  /// Empty if only the place of the object file tells.
  std::string Target = {};
};

/// For each target, those that it is linked with.
using TargetLinks = std::map<std::string, std::set<std::string>>;

struct Database {
  /// The file that was read.
  std::string Path;
  /// Their directories and files are local. Their words are as they were.
  std::vector<DatabaseEntry> Entries;
  PathMap Paths;
  TargetLinks Links;
  /// The top of the sources, if the build names it.
  std::string SourceRoot;
  /// If the build names it apart from its commands.
  TargetSystem System = TargetSystem::Unnamed;
  std::vector<std::string> Notes;
};

/// If `Files`, as the build spells them, are not there but around the build or
/// the working directory: adds a rule to its paths and a note, and returns
/// true.
bool followMovedSources(Database &Build, llvm::ArrayRef<std::string> Files,
                        llvm::StringRef WorkingDirectory);

} // namespace umguard::frontend

#endif
