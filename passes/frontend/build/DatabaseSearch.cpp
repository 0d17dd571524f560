#include "passes/frontend/build/DatabaseSearch.h"

#include "passes/frontend/build/CMakeTree.h"
#include "passes/frontend/build/CompileDatabase.h"
#include "passes/frontend/build/SourceSearch.h"
#include "passes/frontend/build/VisualStudio.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

std::vector<std::string> childrenOf(StringRef Directory) {
  std::vector<std::string> Children;
  std::error_code Code;
  for (sys::fs::directory_iterator It(Directory, Code), End; It != End && !Code;
       It.increment(Code))
    Children.push_back(It->path());
  return Children;
}

/// The database in `Folder`, or else those at most `Depth` folders below it. A
/// build whose sources are all FindCUDA's has none, but counts as if it had.
std::vector<std::string> databasesIn(StringRef Folder, unsigned Depth) {
  const std::string Path = text::resolvePath(DatabaseName, Folder);
  if (sys::fs::exists(Path) || !CMakeTree(Folder).findCudaEntries().empty())
    return {Path};
  std::vector<std::string> Found;
  if (Depth > 0)
    for (const std::string &Child : childrenOf(Folder))
      if (sys::fs::is_directory(Child))
        append_range(Found, databasesIn(Child, Depth - 1));
  return Found;
}

/// A solution, or else a project, in `Folder`. Empty if there is none.
std::string solutionIn(StringRef Folder) {
  std::vector<std::string> Files = childrenOf(Folder);
  std::erase_if(Files, std::not_fn(isVisualStudioFile));
  return Files.empty() ? "" : std::ranges::max(Files, {}, [](StringRef File) {
    return std::pair(!File.ends_with_insensitive(".vcxproj"), File);
  });
}

} // namespace

Expected<std::vector<Database>> openBuild(const std::string &Path,
                                          const ProjectRequest &Request) {
  std::vector<std::string> Files{Path};
  if (sys::fs::is_directory(Path))
    Files = newestFirst(databasesIn(Path, /*Depth=*/1));
  else if (!sys::fs::exists(Path) && !isVisualStudioFile(Path))
    Files = databasesIn(sys::path::parent_path(Path), /*Depth=*/0);
  if (Files.empty() && !solutionIn(Path).empty())
    Files = {solutionIn(Path)};
  if (Files.empty() || (!sys::fs::exists(Path) && Files.front() != Path))
    return createStringError(
        "there is no compile database at '" +
        Twine(sys::fs::is_directory(Path)
                  ? text::resolvePath(DatabaseName, Path)
                  : Path) +
        "'; configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or "
        "build with 'bear -- make'");

  PathMap Paths;
  for (const auto &[From, To] : Request.PathMaps)
    Paths.add(From, text::resolvePath(To, Request.Directory));
  std::vector<Database> Builds;
  std::set<std::string> Listed;
  for (const std::string &File : Files) {
    Expected<Database> Build =
        isVisualStudioFile(File) ? readVisualStudio(File, Request.Configuration,
                                                    Paths, Request.Directory)
                                 : readDatabase(File, Paths, Request.Directory);
    if (!Build)
      return Build.takeError();
    // The folders may hold one project in several configurations.
    std::erase_if(Build->Entries, [&](const DatabaseEntry &Entry) {
      return Listed.contains(Entry.File);
    });
    for (const DatabaseEntry &Entry : Build->Entries)
      Listed.insert(Entry.File);
    if (!Build->Entries.empty())
      Builds.push_back(std::move(*Build));
  }
  return Builds;
}

std::string findBuildIn(StringRef Directory) {
  if (std::string Path = text::resolvePath(DatabaseName, Directory);
      sys::fs::exists(Path))
    return Path;
  std::vector<std::string> Found;
  for (const std::string &Child : childrenOf(Directory))
    if (const StringRef Name = sys::path::filename(Child);
        Name.contains_insensitive("build") || Name == "out")
      append_range(Found, databasesIn(Child, /*Depth=*/2));
  if (!Found.empty()) {
    const std::string Newest = newestFirst(Found).front();
    const StringRef Workspace =
        sys::path::parent_path(sys::path::parent_path(Newest));
    const auto Packages = count_if(Found, [&](StringRef Other) {
      return sys::path::parent_path(sys::path::parent_path(Other)) == Workspace;
    });
    return Packages > 1 && Workspace != Directory ? Workspace.str() : Newest;
  }
  // A project that also builds on Linux often has a solution that is outdated.
  const bool HasOtherBuild = sys::fs::exists(Directory + "/Makefile") ||
                             sys::fs::exists(Directory + "/CMakeLists.txt");
  return HasOtherBuild ? "" : solutionIn(Directory);
}

} // namespace umguard::frontend
