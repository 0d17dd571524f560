#include "tool/support/Paths.h"

#include "common/report/Formats.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>
#include <vector>

using namespace llvm;

namespace umguard::tool {

const std::string &workingDirectory() {
  static const std::string Directory = [] {
    SmallString<256> Path;
    return sys::fs::current_path(Path) ? std::string("/") : Path.str().str();
  }();
  return Directory;
}

std::string absolutePath(StringRef Path, StringRef Base) {
  return text::resolvePath(Path, Base);
}

std::string pathFrom(StringRef Base, StringRef Path) {
  std::string Relative = relativePath(Path, Base);
  SmallString<256> RealBase;
  SmallString<256> RealPath;
  if (!sys::path::is_absolute(Relative) || sys::fs::real_path(Base, RealBase) ||
      sys::fs::real_path(Path, RealPath))
    return Relative;
  Relative = relativePath(RealPath.str(), RealBase.str());
  return sys::path::is_absolute(Relative) ? Path.str() : Relative;
}

std::string displayPath(StringRef Path) {
  return pathFrom(workingDirectory(), Path);
}

std::string findUpwards(StringRef Directory, ArrayRef<StringRef> Names) {
  for (; !Directory.empty(); Directory = sys::path::parent_path(Directory))
    for (StringRef Name : Names)
      if (sys::fs::exists(Directory + "/" + Name))
        return Directory.str();
  return "";
}

std::string realPath(StringRef Path) {
  std::error_code EC;
  const auto Real = std::filesystem::weakly_canonical(Path.str(), EC);
  return EC ? Path.str() : Real.string();
}

std::string commonAncestor(ArrayRef<std::string> Paths) {
  StringRef Ancestor = Paths.front();
  for (const StringRef Path : Paths)
    while (!text::isWithin(Path, Ancestor))
      Ancestor = sys::path::parent_path(Ancestor);
  return Ancestor.str();
}

std::string commonDirectory(ArrayRef<std::string> Files) {
  std::vector<std::string> Directories;
  for (const StringRef File : Files)
    Directories.emplace_back(sys::path::parent_path(File));
  return commonAncestor(Directories);
}

} // namespace umguard::tool
