#include "tool/RewriteBystanders.h"

#include "passes/frontend/CompileDatabase.h"
#include "passes/frontend/Paths.h"
#include "passes/frontend/SourceSearch.h"
#include "passes/frontend/SourceText.h"
#include "tool/Rewrite.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard {

std::vector<CompileCommand>
Bystanders::candidates(const std::string &Path) const {
  std::vector<CompileCommand> All;
  if (!Database.empty()) {
    std::vector<std::string> Unknown;
    for (const frontend::DatabaseEntry &Entry :
         expectedToOptional(frontend::readDatabase(Database))
             .value_or(std::vector<frontend::DatabaseEntry>())) {
      All.push_back(
          expectedToOptional(frontend::translateEntry(Entry, {}, Unknown))
              .value_or(CompileCommand()));
      All.back().File = Entry.File;
    }
    return All;
  }
  std::vector<std::string> Known = {Path};
  for (const CompileCommand &Command : Analysed)
    Known.push_back(Command.File);
  for (const std::string &Source :
       expectedToOptional(frontend::findSources(commonDirectory(Known)))
           .value_or(std::vector<std::string>())) {
    All.push_back(Analysed.front());
    All.back().File = Source;
  }
  return All;
}

const rewrite::Outline *Bystanders::outline(const std::string &Path) {
  const auto [It, IsNew] = Outlines.try_emplace(Path);
  std::optional<rewrite::Outline> &Known = It->second;
  if (IsNew && sys::fs::is_regular_file(Path))
    if (std::optional<SourceText> Source = expectedToOptional(readText(Path)))
      Known.emplace(std::move(Source->Text));
  return Known ? &*Known : nullptr;
}

/// Follows every include, whatever `#if` it is under.
bool Bystanders::uses(const CompileCommand &Other, const std::string &Path,
                      ArrayRef<std::string> Exports) {
  std::vector<std::string> Directories = {""};
  std::vector<std::string> Files = {Other.File};
  for (StringRef Flag : Other.Flags)
    if (Flag.consume_front("-I") || Flag.consume_front("-iquote") ||
        Flag.consume_front("-isystem"))
      Directories.push_back(Flag.str());
    else if (Flag.consume_front("-include") || sys::path::is_absolute(Flag))
      Files.push_back(Flag.str());
  for (std::size_t Next = 0; Next < Files.size(); ++Next) {
    const std::string File = Files[Next];
    const rewrite::Outline *Text = outline(File);
    if (!Text)
      continue;
    if (sys::fs::equivalent(File, Path) ||
        Text->anyName(
            {0, static_cast<unsigned>(Text->text().size())},
            [&](StringRef Name) { return is_contained(Exports, Name); }))
      return true;
    Directories.front() = sys::path::parent_path(File).str();
    for (const StringRef Header : Text->includedNames()) {
      const auto Home = find_if(Directories, [&](const std::string &In) {
        return outline(frontend::resolvePath(Header, In));
      });
      // The flags that would find it may not be known.
      if (Home == Directories.end() &&
          StringRef(Path).ends_with(("/" + Header).str()))
        return true;
      if (Home != Directories.end())
        if (std::string Found = frontend::resolvePath(Header, *Home);
            !is_contained(Files, Found))
          Files.push_back(std::move(Found));
    }
  }
  return false;
}

std::string Bystanders::userOf(const std::string &Path,
                               ArrayRef<std::string> Exports) {
  for (const CompileCommand &Other : candidates(Path))
    if (none_of(Analysed,
                [&](const CompileCommand &Own) {
                  return sys::fs::equivalent(Own.File, Other.File);
                }) &&
        uses(Other, Path, Exports))
      return Other.File;
  return "";
}

} // namespace umguard
