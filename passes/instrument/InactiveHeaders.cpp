#include "passes/instrument/InactiveHeaders.h"

#include "passes/text/Paths.h"
#include "passes/text/Scanner.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::instrument {
namespace {

/// `Operand` is what follows `#include`, with its quotes or brackets. Empty if
/// the header is not in one of the user's directories.
std::string findHeader(StringRef Operand, StringRef Includer,
                       const CompileCommand &Command) {
  const bool Quoted = Operand.starts_with("\"");
  std::vector<StringRef> Directories;
  if (Quoted)
    Directories.push_back(sys::path::parent_path(Includer));
  for (StringRef Flag : Command.Flags)
    // The toolkit's own directory may be among them.
    if ((Flag.consume_front("-I") ||
         (Quoted && Flag.consume_front("-iquote"))) &&
        !sys::fs::exists(Flag + "/cuda_runtime.h"))
      Directories.push_back(Flag);
  for (const StringRef Directory : Directories)
    if (std::string Path = text::resolvePath(Operand.trim("\"<>"), Directory);
        sys::fs::is_regular_file(Path))
      return Path;
  return {};
}

/// Those of every branch.
std::vector<std::string> headersIn(StringRef Path,
                                   const CompileCommand &Command) {
  const std::optional<SourceText> Source = expectedToOptional(readText(Path));
  if (!Source)
    return {};
  std::vector<std::string> Headers;
  const std::vector<text::Token> Tokens = text::scan(Source->Text);
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (text::directiveName(Line) == "include" && Line.size() > 2)
      Headers.push_back(
          findHeader(StringRef(Source->Text)
                         .slice(Line[2].Offset, Line.back().endOffset()),
                     Path, Command));
  return Headers;
}

} // namespace

Overlay addInactiveHeaders(std::vector<Unit> &Units) {
  StringSet<> Parsed;
  for (const Unit &U : Units)
    for (const std::string &Path : U.UserFiles)
      Parsed.insert(Path);

  Overlay Added;
  for (Unit &U : Units)
    for (std::size_t I = 0; I < U.UserFiles.size(); ++I)
      for (const std::string &Header : headersIn(U.UserFiles[I], U.Command)) {
        if (Header.empty() || Parsed.contains(Header) ||
            is_contained(U.UserFiles, Header))
          continue;
        if (const std::optional<SourceText> Source =
                expectedToOptional(readText(Header))) {
          U.UserFiles.push_back(Header);
          U.Preprocessed.Skipped.insert(
              {Header, 1,
               static_cast<unsigned>(count(Source->Text, '\n') + 1)});
          Added[Header] = Source->Text;
        }
      }
  return Added;
}

} // namespace umguard::instrument
