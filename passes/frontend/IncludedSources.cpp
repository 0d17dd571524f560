#include "passes/frontend/IncludedSources.h"

#include "passes/text/Paths.h"
#include "passes/text/Scanner.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>
#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// The names in the `#include` lines of a file.
std::vector<std::string> spelledIncludes(StringRef Path) {
  const SourceText Source =
      expectedToOptional(readText(Path)).value_or(SourceText());
  const std::vector<text::Token> Tokens = text::scan(Source.Text);
  std::vector<std::string> Names;
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (text::directiveName(Line) == "include" && Line.size() > 2)
      Names.push_back(StringRef(Source.Text)
                          .slice(Line[2].Offset, Line.back().endOffset())
                          .trim("\"<>")
                          .str());
  return Names;
}

/// Empty unless the header is beside its includer, or in a folder of `-I`.
std::string findOwnHeader(StringRef Name, StringRef Includer,
                          const CompileCommand &Command) {
  std::vector<StringRef> Folders{sys::path::parent_path(Includer)};
  for (StringRef Flag : Command.Flags)
    if (Flag.consume_front("-I") || Flag.consume_front("-iquote"))
      Folders.push_back(Flag);
  for (const StringRef Folder : Folders)
    if (std::string Path = text::resolvePath(Name, Folder);
        sys::fs::exists(Path))
      return Path;
  return "";
}

} // namespace

StringSet<> findIncludedNames(ArrayRef<CompileCommand> Commands) {
  StringSet<> Names, Visited;
  for (const CompileCommand &Command : Commands) {
    std::vector<std::string> Waiting{Command.File};
    while (!Waiting.empty()) {
      const std::string Path = std::move(Waiting.back());
      Waiting.pop_back();
      if (Path.empty() || !Visited.insert(Path).second)
        continue;
      for (const std::string &Name : spelledIncludes(Path)) {
        Names.insert(sys::path::filename(Name));
        Waiting.push_back(findOwnHeader(Name, Path, Command));
      }
    }
  }
  return Names;
}

std::vector<bool> findIncludedUnits(ArrayRef<const Unit *> Units) {
  StringSet<> Sources;
  for (const Unit *U : Units)
    Sources.insert(U->Command.File);
  // Pairs of an included source and its includer.
  std::set<std::pair<StringRef, StringRef>> Inclusions;
  for (const Unit *U : Units)
    if (U->Status != UnitStatus::Failed || U->IsSalvaged)
      for (const std::string &File : U->UserFiles)
        if (File != U->Command.File && Sources.contains(File))
          Inclusions.emplace(File, U->Command.File);
  StringSet<> Included;
  for (const auto &[File, Includer] : Inclusions)
    if (File > Includer || !Inclusions.contains({Includer, File}))
      Included.insert(File);
  std::vector<bool> Result;
  for (const Unit *U : Units)
    Result.push_back(Included.contains(U->Command.File));
  return Result;
}

} // namespace umguard::frontend
