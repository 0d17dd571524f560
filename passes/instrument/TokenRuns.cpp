#include "passes/instrument/TokenRuns.h"

#include "passes/text/LineIndex.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace umguard::instrument {
namespace {

/// `Tokens` are those after `#define`.
TokenRun readMacro(ArrayRef<Lexeme> Tokens) {
  TokenRun Body;
  Body.Macro = Tokens.front();
  Tokens = Tokens.drop_front();
  if (!Tokens.empty() && Tokens.front().Text == "(" &&
      Tokens.front().Text.begin() == Body.Macro.Text.end())
    for (; !Tokens.empty() && !is_contained(Body.Parameters, ")");
         Tokens = Tokens.drop_front())
      Body.Parameters.push_back(Tokens.front().Text);
  Body.Tokens = Tokens;
  return Body;
}

} // namespace

std::vector<TokenRun> splitIntoRuns(StringRef Text) {
  struct Branch {
    unsigned Conditional = 0;
    bool IsDead = false;
  };
  std::vector<Branch> Open(1);
  std::vector<TokenRun> Runs(1);
  const text::LineIndex Lines(Text);
  const std::vector<text::Token> Tokens = text::scan(Text);
  for (const ArrayRef<text::Token> Scanned : text::splitLines(Tokens)) {
    std::vector<Lexeme> Line;
    for (const text::Token &T : Scanned)
      Line.push_back({T, Lines.lineOf(T.Offset), Lines.columnOf(T.Offset),
                      Open.back().Conditional});
    const bool IsDirective = Line.front().Text == "#";
    const StringRef Name = text::directiveName(Scanned);
    const ArrayRef<Lexeme> Rest =
        ArrayRef(Line).drop_front(Name.empty() ? 0 : 2);
    if (Name.starts_with("if"))
      Open.push_back(
          {Line.front().Line, Rest.size() == 1 && Rest.front().Text == "0"});
    else if (Name.starts_with("el"))
      Open.back().IsDead = false;
    else if (Name == "endif" && Open.size() > 1)
      Open.pop_back();

    if (Rest.empty() || any_of(Open, [](const Branch &B) { return B.IsDead; }))
      continue;
    if (!IsDirective)
      append_range(Runs.front().Tokens, Line);
    else if (Name == "define")
      Runs.push_back(readMacro(Rest));
    else if (Name == "pragma" && Rest.front().Text == "omp")
      Runs.push_back({Rest.drop_front(), {}, {}, /*IsPragma=*/true});
  }
  return Runs;
}

} // namespace umguard::instrument
