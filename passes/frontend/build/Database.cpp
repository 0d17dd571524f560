#include "passes/frontend/build/Database.h"

#include "passes/frontend/build/SourceSearch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {

bool followMovedSources(Database &Build, ArrayRef<std::string> Files,
                        StringRef WorkingDirectory) {
  std::vector<std::string> Homes =
      enclosingDirectories(sys::path::parent_path(Build.Path));
  for (std::string &Folder : enclosingDirectories(WorkingDirectory))
    if (!is_contained(Homes, Folder))
      Homes.push_back(std::move(Folder));
  const std::optional<PathMap::Rule> Moved = Build.Paths.infer(Files, Homes);
  if (!Moved)
    return false;
  Build.Paths.add(Moved->From, Moved->To);
  Build.Notes.push_back("'" + Build.Path + "' was written elsewhere, so '" +
                        (Moved->From.empty() ? "/" : Moved->From) +
                        "' is taken to be '" + Moved->To +
                        "'; say otherwise with --path-map=FROM=TO");
  return true;
}

} // namespace umguard::frontend
