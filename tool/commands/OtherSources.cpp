#include "tool/commands/OtherSources.h"

#include "passes/frontend/build/SourceSearch.h"
#include "passes/text/Paths.h"
#include "passes/text/Scanner.h"
#include "passes/text/SourceText.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::tool {
namespace {

/// The head of a function's definition as one string, such as "void run ( )",
/// or just "main". Empty unless a linker would surely reject a second one.
std::string strongSignature(ArrayRef<StringRef> Head) {
  const ArrayRef<StringRef> Lead =
      Head.take_until([](StringRef Word) { return Word == "("; });
  // A macro, as in `TEST(A, B)` or `LOCAL void f()`, may stand for anything.
  const bool MayBeShared = any_of(Lead, [](StringRef Word) {
    return is_contained(
               {"static", "inline", "template", "constexpr", "consteval", "="},
               Word) ||
           (Word.starts_with("__") && Word != "__global__") ||
           (isUpper(Word.front()) && none_of(Word, isLower));
  });
  if (Lead.size() < 2 || Head.back() != ")" || MayBeShared)
    return "";
  return Lead.back() == "main" ? "main" : join(Head, " ");
}

/// The functions that are defined outside all namespaces and `#if`s, and that a
/// program may have only once. Two files that share one are never linked
/// together.
std::set<std::string> findStrongDefinitions(ArrayRef<text::Token> Tokens) {
  std::set<std::string> Signatures;
  std::vector<StringRef> Head;
  int Braces = 0;
  int Conditions = 0;
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens)) {
    if (const StringRef Directive = text::directiveName(Line);
        !Directive.empty()) {
      Conditions += Directive.starts_with("if") - (Directive == "endif");
      continue;
    }
    for (const text::Token &Token : Line) {
      if (Token.Text == "{" && Braces == 0 && Conditions == 0)
        Signatures.insert(strongSignature(Head));
      Braces += (Token.Text == "{") - (Token.Text == "}");
      if (is_contained({"{", "}", ";"}, Token.Text))
        Head.clear();
      else
        Head.push_back(Token.Text);
    }
  }
  Signatures.erase("");
  return Signatures;
}

} // namespace

std::vector<CompileCommand>
OtherSources::candidates(const std::string &Path) const {
  if (!Listed.empty())
    return Listed;
  std::vector<CompileCommand> All;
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

const OtherSources::Mentions &
OtherSources::mentionsIn(const std::string &Path) {
  const auto [It, IsNew] = Scanned.try_emplace(Path);
  Mentions &Found = It->second;
  const auto Source = IsNew ? expectedToOptional(readText(Path)) : std::nullopt;
  if (!Source)
    return Found;
  const std::vector<text::Token> Tokens = text::scan(Source->Text);
  Found.Definitions = findStrongDefinitions(Tokens);
  for (const text::Token &Token : Tokens)
    if (Token.isWord())
      Found.Words.insert(Token.Text);
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (text::directiveName(Line) == "include" && Line.size() > 2)
      Found.Includes.emplace_back(
          StringRef(Source->Text)
              .slice(Line[2].Offset, Line.back().endOffset())
              .trim("\"<>"));
  return Found;
}

/// Follows every include, whatever `#if` it is under.
bool OtherSources::uses(const CompileCommand &Other, const std::string &Path,
                        ArrayRef<std::string> Exports) {
  const std::set<std::string> &Own = mentionsIn(Path).Definitions;
  if (any_of(mentionsIn(Other.File).Definitions,
             [&](const std::string &F) { return Own.contains(F); }))
    Exports = {};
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
    const Mentions &Text = mentionsIn(File);
    if (sys::fs::equivalent(File, Path) || any_of(Exports, [&](StringRef Name) {
          return Text.Words.contains(Name);
        }))
      return true;
    Directories.front() = sys::path::parent_path(File).str();
    for (const StringRef Header : Text.Includes) {
      const auto Home = find_if(Directories, [&](const std::string &In) {
        return sys::fs::is_regular_file(text::resolvePath(Header, In));
      });
      // The flags that would find it may not be known.
      if (Home == Directories.end() &&
          StringRef(Path).ends_with(("/" + Header).str()))
        return true;
      if (Home != Directories.end())
        if (std::string Found = text::resolvePath(Header, *Home);
            !is_contained(Files, Found))
          Files.push_back(std::move(Found));
    }
  }
  return false;
}

std::string OtherSources::userOf(const std::string &Path,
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

} // namespace umguard::tool
