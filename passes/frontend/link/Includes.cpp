#include "passes/frontend/link/Includes.h"

#include "passes/text/Paths.h"
#include "passes/text/SourceText.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {

ScannedFile::ScannedFile(StringRef Path)
    : Text(expectedToOptional(readText(Path)).value_or(SourceText()).Text),
      Tokens(text::scan(Text)) {}

std::vector<std::string> ScannedFile::includes() const {
  std::vector<std::string> Names;
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (text::directiveName(Line) == "include" && Line.size() > 2)
      Names.push_back(StringRef(Text)
                          .slice(Line[2].Offset, Line.back().endOffset())
                          .trim("\"<>")
                          .str());
  return Names;
}

std::vector<ArrayRef<text::Token>> ScannedFile::macros() const {
  std::vector<ArrayRef<text::Token>> Macros;
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (text::directiveName(Line) == "define" && Line.size() > 2)
      Macros.push_back(Line.drop_front(2));
  return Macros;
}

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

} // namespace umguard::frontend
