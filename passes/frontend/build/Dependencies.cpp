#include "passes/frontend/build/Dependencies.h"

#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace umguard::frontend {

static bool isTopOfProject(StringRef Directory) {
  return any_of(
      std::array{".git", "LICENSE", "LICENSE.txt", "LICENSE.md", "COPYING",
                 "lib/cmake", "lib64/cmake"},
      [&](StringRef Mark) { return sys::fs::exists(Directory + "/" + Mark); });
}

const std::string &ProjectTops::above(StringRef Path) {
  const StringRef Directory = sys::path::parent_path(Path);
  const auto [Entry, IsNew] = Known.try_emplace(Directory);
  std::string &Top = Entry->second;
  if (IsNew && !Directory.empty())
    Top = isTopOfProject(Directory) ? Directory.str() : above(Directory);
  return Top;
}

std::set<std::string> findDependencies(ArrayRef<CompileCommand> Commands,
                                       ArrayRef<std::string> OwnPaths) {
  ProjectTops Tops;
  std::set<StringRef> Linked;
  std::multimap<StringRef, StringRef> ForeignTargets;
  for (const CompileCommand &Command : Commands) {
    const std::string &Top = Tops.above(Command.File);
    if (Top.empty() || any_of(OwnPaths, [&](StringRef Own) {
          return text::isWithin(Own, Top);
        }))
      Linked.insert(Command.LinkedTargets.begin(), Command.LinkedTargets.end());
    else
      for (const std::string &Target : Command.Targets)
        ForeignTargets.emplace(Target, Top);
  }
  std::set<std::string> Found;
  for (const auto &[Target, Top] : ForeignTargets)
    if (Linked.contains(Target))
      Found.emplace(Top);
  return Found;
}

} // namespace umguard::frontend
