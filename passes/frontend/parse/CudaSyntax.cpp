#include "passes/frontend/parse/CudaSyntax.h"

#include "passes/text/LineIndex.h"
#include "passes/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// The length of three `Bracket`s with only space between them, or 0.
std::size_t tripleLength(StringRef Text, char Bracket) {
  StringRef Rest = Text;
  for (int I = 0; I < 3; ++I)
    if (!(Rest = Rest.ltrim()).consume_front(StringRef(&Bracket, 1)))
      return 0;
  return Text.size() - Rest.size();
}

/// The arguments, or the end of a macro that leaves them to its user.
bool mayFollowLaunch(StringRef Text) {
  const StringRef Line = Text.split('\n').first.split("//").first;
  return Text.ltrim(" \t\r\n\\").starts_with("(") || Line.trim().empty();
}

/// Moves the space in three brackets behind them, if they start at `Offset`.
bool closeUp(std::string &Text, std::size_t Offset, char Bracket) {
  const StringRef From = StringRef(Text).substr(Offset);
  const std::size_t Length = From.starts_with(StringRef(&Bracket, 1))
                                 ? tripleLength(From, Bracket)
                                 : 0;
  if (Length == 0 || (Bracket == '>' && !mayFollowLaunch(From.substr(Length))))
    return false;
  std::string Closed = From.take_front(Length).str();
  std::erase(Closed, Bracket);
  copy(std::string(3, Bracket) + Closed, &Text[Offset]);
  return true;
}

StringRef linesIn(StringRef Text, const LineSpan &Lines) {
  const text::LineIndex Index(Text);
  return Text.slice(Index.startOf(Lines.First), Index.startOf(Lines.Last + 1));
}

bool isGpuName(StringRef Name) {
  if (Name.contains_insensitive("synchronize") ||
      ((Name.contains_insensitive("sync") ||
        Name.contains_insensitive("wait")) &&
       (Name.contains_insensitive("gpu") ||
        Name.contains_insensitive("device") ||
        Name.contains_insensitive("stream"))))
    return true;
  return (Name.consume_front("cuda") || Name.consume_front("cu")) &&
         !Name.empty() && isUpper(Name.front());
}

bool startsGpuUse(ArrayRef<text::Token> Tokens) {
  return Tokens[0].Text == "<<<" ||
         (Tokens.size() > 1 && Tokens[1].Text == "(" &&
          isGpuName(Tokens[0].Text));
}

} // namespace

void closeLaunchBrackets(std::string &Text) {
  bool InLaunch = false;
  StringRef Previous;
  for (const text::Token &Next : text::scan(Text)) {
    InLaunch &= Next.Text != ";";
    if (Next.Text.starts_with("<") && Previous != "operator")
      InLaunch |= closeUp(Text, Next.Offset, '<');
    else if (InLaunch && Next.Text.starts_with(">"))
      // The first bracket may close a template, as in `size<T>>> >(p)`.
      for (unsigned Offset = Next.Offset; Offset < Next.endOffset(); ++Offset)
        closeUp(Text, Offset, '>');
    Previous = Next.Text;
  }
}

void dropPragmasInMacros(std::string &Text) {
  if (!StringRef(Text).contains("define") ||
      !StringRef(Text).contains("pragma"))
    return;
  const std::vector<text::Token> Tokens = text::scan(Text);
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (text::directiveName(Line) == "define" && Line.size() > 4 &&
        Line[3].Text == "#" && Line[4].Text == "pragma")
      std::replace_if(
          &Text[Line[3].Offset], &Text[Line.back().endOffset()],
          [](char C) { return C != '\n' && C != '\r' && C != '\\'; }, ' ');
}

bool usesDeviceSyntax(StringRef Text) {
  return any_of(text::scan(Text), [](const text::Token &Next) {
    return Next.Text == "__global__" || Next.Text == "<<<";
  });
}

bool usesGpu(ArrayRef<text::Token> Tokens) {
  while (!Tokens.empty() && !startsGpuUse(Tokens))
    Tokens = Tokens.drop_front();
  return !Tokens.empty();
}

bool holdsCode(StringRef Text, const LineSpan &Lines) {
  const std::vector<text::Token> Tokens = text::scan(linesIn(Text, Lines));
  return any_of(text::splitLines(Tokens), [](ArrayRef<text::Token> Line) {
    return text::directiveName(Line).empty();
  });
}

std::vector<unsigned> linesThatUseGpu(StringRef Text, const LineSpan &Lines) {
  const StringRef Code = linesIn(Text, Lines);
  const text::LineIndex Index(Code);
  const std::vector<text::Token> Tokens = text::scan(Code);
  std::vector<unsigned> Found;
  for (ArrayRef Rest(Tokens); !Rest.empty(); Rest = Rest.drop_front()) {
    const unsigned Line = Lines.First + Index.lineOf(Rest[0].Offset) - 1;
    if (startsGpuUse(Rest) && !is_contained(Found, Line))
      Found.push_back(Line);
  }
  return Found;
}

} // namespace umguard::frontend
