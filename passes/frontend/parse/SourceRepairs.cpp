#include "passes/frontend/parse/SourceRepairs.h"

#include "passes/text/LineIndex.h"
#include "passes/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <functional>

using namespace llvm;

namespace umguard::frontend {
namespace {

unsigned offsetOf(const Location &Loc, StringRef Text) {
  return text::LineIndex(Text).startOf(Loc.Line) + Loc.Column - 1;
}

/// Turns a part of `Text` into white space. False if it was that already.
bool blank(std::string &Text, unsigned Begin, unsigned End) {
  if (StringRef(Text).slice(Begin, End).trim().empty())
    return false;
  std::replace_if(&Text[Begin], &Text[End], std::not_fn(isSpace), ' ');
  return true;
}

/// From `{` to `}`, given the tokens behind `[...] __device__`. Empty if the
/// lambda is for the host too.
ArrayRef<text::Token> deviceLambdaBody(ArrayRef<text::Token> Tokens) {
  Tokens = Tokens.drop_until([](const text::Token &Next) {
    return is_contained({"{", ";", "__host__"}, Next.Text);
  });
  int Depth = 0;
  for (const auto &[Index, Next] : enumerate(Tokens)) {
    Depth += (Next.Text == "{") - (Next.Text == "}");
    if (Depth == 0)
      return Tokens.take_front(Index == 0 ? 0 : Index + 1);
  }
  return {};
}

} // namespace

bool dropUnrollPragmas(std::string &Text, const Location &) {
  const std::vector<text::Token> Tokens = text::scan(Text);
  bool Dropped = false;
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (text::directiveName(Line) == "pragma" && Line.size() > 2 &&
        Line[2].Text == "unroll")
      Dropped |= blank(Text, Line.front().Offset, Line.back().endOffset());
  return Dropped;
}

bool narrowCharacter(std::string &Text, const Location &Literal) {
  const unsigned Begin = offsetOf(Literal, Text);
  const StringRef Rest = StringRef(Text).substr(Begin);
  const std::size_t Close = Rest.find('\'', 1);
  if (!Rest.starts_with("'") || Close == StringRef::npos || Close < 3)
    return false;
  blank(Text, Begin, Begin + Close + 1);
  Text.replace(Begin, 3, "'?'");
  return true;
}

bool dropRegisterSigns(std::string &Text, const Location &) {
  bool Dropped = false, InCode = false;
  for (const text::Token &Next : text::scan(Text)) {
    InCode = is_contained({"asm", "__asm", "__asm__"}, Next.Text) ||
             (InCode && !is_contained({":", "::", ")"}, Next.Text));
    if (!InCode || Next.Kind != text::TokenKind::Literal)
      continue;
    // `%1` and `%r1` are operands.
    for (unsigned At = Next.Offset + 1; At + 2 < Next.endOffset(); ++At)
      if (Text[At] == '%' && Text[At - 1] != '%' && isAlpha(Text[At + 1]) &&
          !isDigit(Text[At + 2]))
        Dropped |= blank(Text, At, At + 1);
  }
  return Dropped;
}

bool dropZeroInitialiser(std::string &Text, const Location &Array) {
  const std::size_t Equals = Text.find_first_of("=;", offsetOf(Array, Text));
  if (Equals == std::string::npos || Text[Equals] != '=')
    return false;
  int Depth = 0;
  for (std::size_t At = Equals + 1; At < Text.size(); ++At) {
    if (!isSpace(Text[At]) && !StringRef("{},0.f").contains(Text[At]))
      return false;
    Depth += (Text[At] == '{') - (Text[At] == '}');
    if (Text[At] == '}' && Depth == 0)
      return blank(Text, Equals, At + 1);
  }
  return false;
}

bool makeSharedExtern(std::string &Text, const Location &Variable) {
  const StringRef Before = StringRef(Text).take_front(offsetOf(Variable, Text));
  const std::size_t At = Before.rfind("__shared__");
  if (At == StringRef::npos || Before.substr(At).contains(';'))
    return false;
  Text.replace(At, 2, "_U");
  return true;
}

bool dropQualifier(std::string &Text, const Location &Member) {
  const unsigned End = offsetOf(Member, Text);
  const std::vector<text::Token> Before =
      text::scan(StringRef(Text).take_front(End));
  if (Before.size() < 2 || Before.back().Text != "::")
    return false;
  const text::Token &Class = Before[Before.size() - 2];
  return Class.isWord() && blank(Text, Class.Offset, End);
}

bool emptyDeviceLambda(std::string &Text, const Location &Inside) {
  const unsigned Place = offsetOf(Inside, Text);
  const std::vector<text::Token> Tokens = text::scan(Text);
  for (std::size_t I = 1; I < Tokens.size(); ++I) {
    if (Tokens[I - 1].Text != "]" || Tokens[I].Text != "__device__")
      continue;
    const ArrayRef<text::Token> Body =
        deviceLambdaBody(ArrayRef(Tokens).drop_front(I));
    if (!Body.empty() && Body.front().Offset < Place &&
        Place <= Body.back().Offset)
      return blank(Text, Body.front().endOffset(), Body.back().Offset);
  }
  return false;
}

} // namespace umguard::frontend
