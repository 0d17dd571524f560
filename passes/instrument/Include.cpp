#include "passes/instrument/Include.h"

#include "passes/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <vector>

using namespace llvm;

namespace umguard::instrument {
namespace {

/// Whether the file begins with `#ifndef X` and `#define X`, and ends with
/// `#endif`.
bool hasIncludeGuard(StringRef Text) {
  const std::vector<text::Token> Tokens = text::scan(Text);
  const std::vector<ArrayRef<text::Token>> Lines = text::splitLines(Tokens);
  return Lines.size() > 2 && text::directiveName(Lines[0]) == "ifndef" &&
         text::directiveName(Lines[1]) == "define" &&
         Lines[0].back().Text == Lines[1].back().Text &&
         text::directiveName(Lines.back()) == "endif";
}

/// Adds the whole lines in the white space from `Begin` to `End`, as empty
/// strings at their starts.
void addBlankLines(StringRef Text, unsigned Begin, unsigned End,
                   std::vector<StringRef> &Lines) {
  // A backslash would make the line part of the one before it.
  bool IsContinued = Begin > 0;
  for (const StringRef Line : split(Text.slice(Begin, End), '\n')) {
    if (!IsContinued && Line.end() != Text.begin() + End)
      Lines.push_back(Line.take_front(0));
    IsContinued = Line.contains('\\');
  }
}

/// The trimmed logical lines that come before the first code, and that are
/// under no `#if`.
std::vector<StringRef> leadingLines(StringRef Text) {
  const std::vector<text::Token> Tokens = text::scanWithComments(Text);
  std::vector<StringRef> Lines;
  int Depth = hasIncludeGuard(Text) ? -1 : 0;
  unsigned Done = 0;
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens)) {
    const StringRef Spelling =
        Text.slice(Line.front().Offset, Line.back().endOffset());
    if (Depth <= 0)
      addBlankLines(Text, Done, Line.front().Offset, Lines);
    Done = Line.back().endOffset();
    const std::vector<text::Token> Code = text::scan(Spelling);
    if (!Code.empty() && Code.front().Text != "#")
      break;
    if (Depth <= 0)
      Lines.push_back(Spelling);
    const StringRef Directive = text::directiveName(Code);
    Depth += Directive.starts_with("if") - (Directive == "endif");
  }
  return Lines;
}

} // namespace

std::string addInclude(StringRef Text, StringRef Header) {
  const std::string Directive = ("#include <" + Header + ">").str();
  const std::vector<StringRef> Lines = leadingLines(Text);
  auto Replace = [&](StringRef Old, const Twine &New) {
    const std::size_t Offset = Old.data() - Text.data();
    return (Text.take_front(Offset) + New + Text.substr(Offset + Old.size()))
        .str();
  };
  // The later the better, since macros above it may configure CUDA's headers.
  for (StringRef Line : reverse(Lines))
    if (Line.empty() || Line == "#include <cuda_runtime.h>")
      return Replace(Line, Directive);
  for (StringRef Line : reverse(Lines))
    if (Line.starts_with("//"))
      return Replace(Line, Directive + " " + Line);
  const StringRef End = Text.detectEOL();
  return (Directive + End + "#line 1" + End + Text).str();
}

} // namespace umguard::instrument
