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

bool isCudaName(StringRef Name) {
  return (Name.consume_front("cuda") || Name.consume_front("cu")) &&
         !Name.empty() && isUpper(Name.front());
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

bool usesDeviceSyntax(StringRef Text) {
  return any_of(text::scan(Text), [](const text::Token &Next) {
    return Next.Text == "__global__" || Next.Text == "<<<";
  });
}

std::vector<unsigned> linesThatUseGpu(StringRef Text, const LineSpan &Lines) {
  const text::LineIndex Index(Text);
  const unsigned Begin = Index.startOf(Lines.First);
  const StringRef Code = Text.slice(Begin, Index.startOf(Lines.Last + 1));
  std::vector<unsigned> Found;
  for (const text::Token &Next : text::scan(Code)) {
    const bool IsCall = isCudaName(Next.Text) &&
                        Code.substr(Next.endOffset()).ltrim().starts_with("(");
    const unsigned Line = Index.lineOf(Begin + Next.Offset);
    if ((IsCall || Next.Text == "<<<") && !is_contained(Found, Line))
      Found.push_back(Line);
  }
  return Found;
}

} // namespace umguard::frontend
