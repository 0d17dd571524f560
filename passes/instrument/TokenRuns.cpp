#include "passes/instrument/TokenRuns.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace umguard::instrument {
namespace {

/// Continued lines count as one.
std::vector<std::vector<Lexeme>> lexLines(const std::string &Text) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  const char *Start = Text.c_str();
  clang::Lexer Raw(clang::SourceLocation(), Language, Start, Start,
                   Start + Text.size());

  std::vector<std::vector<Lexeme>> Lines;
  unsigned Line = 1, LineStart = 0, Counted = 0;
  clang::Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(clang::tok::eof);
       Raw.LexFromRawLexer(Next)) {
    StringRef Spelt(Raw.getBufferLocation() - Next.getLength(),
                    Next.getLength());
    // A token that starts a continued line includes the backslash.
    if (Spelt.starts_with("\\"))
      Spelt = Spelt.ltrim("\\\r\n");
    for (; Start + Counted < Spelt.data(); ++Counted)
      if (Text[Counted] == '\n') {
        ++Line;
        LineStart = Counted + 1;
      }
    if (Lines.empty() || Next.isAtStartOfLine())
      Lines.emplace_back();
    Lines.back().push_back({Spelt, Counted, Line, Counted - LineStart + 1,
                            Next.is(clang::tok::raw_identifier)});
  }
  return Lines;
}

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

std::vector<TokenRun> splitIntoRuns(const std::string &Text) {
  struct Branch {
    unsigned Conditional = 0;
    bool IsDead = false;
  };
  std::vector<Branch> Open(1);
  std::vector<TokenRun> Runs(1);
  for (std::vector<Lexeme> &Line : lexLines(Text)) {
    for (Lexeme &Token : Line)
      Token.Conditional = Open.back().Conditional;
    const bool IsDirective = Line.front().Text == "#";
    const StringRef Name = IsDirective && Line.size() > 1 ? Line[1].Text : "";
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
