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

/// Whether the `{` behind `Head` opens a list of declarations.
bool opensScope(ArrayRef<text::Token> Head) {
  auto Has = [&](std::initializer_list<StringRef> Words) {
    return any_of(
        Head, [&](const auto &Next) { return is_contained(Words, Next.Text); });
  };
  return Has({"namespace"}) ||
         (Head.size() == 2 && Head.front().Text == "extern") ||
         (Has({"class", "struct", "union"}) && !Has({"(", "=", "enum"}));
}

/// How many tokens the first declaration has. `Body` becomes the index of its
/// `{`, if that opens a list of declarations.
std::size_t declarationLength(ArrayRef<text::Token> Tokens,
                              std::optional<std::size_t> &Body) {
  if (Tokens.size() > 1 && Tokens[1].Text == ":")
    return 2;
  int Depth = 0;
  for (std::size_t I = 0; I < Tokens.size(); ++I) {
    const StringRef Text = Tokens[I].Text;
    if (Depth == 0 && Text == "{" && opensScope(Tokens.take_front(I)))
      Body = Body.value_or(I);
    Depth += (Text == "{" || Text == "(") - (Text == "}" || Text == ")");
    // A brace may also close an initialiser, as in `K() : a{1}, b{2} {}`.
    const bool GoesOn = I + 1 < Tokens.size() &&
                        is_contained({";", ",", "{"}, Tokens[I + 1].Text);
    if (Depth <= 0 && (Text == ";" || (Text == "}" && !GoesOn)))
      return I + 1;
  }
  return Tokens.size();
}

ArrayRef<text::Token> declarationAround(ArrayRef<text::Token> Tokens,
                                        unsigned Place) {
  while (!Tokens.empty()) {
    std::optional<std::size_t> Body;
    const auto First = Tokens.take_front(declarationLength(Tokens, Body));
    if (First.back().endOffset() <= Place)
      Tokens = Tokens.drop_front(First.size());
    else if (Body && First[*Body].Offset < Place)
      Tokens = First.drop_front(*Body + 1);
    else
      return First.front().Offset <= Place && First.front().Text != "}"
                 ? First
                 : ArrayRef<text::Token>();
  }
  return {};
}

} // namespace

std::optional<LineSpan> dropDeclaration(std::string &Text,
                                        const Location &Inside) {
  const std::vector<text::Token> All = text::scan(Text);
  std::vector<text::Token> Code;
  for (const ArrayRef<text::Token> Line : text::splitLines(All))
    if (text::directiveName(Line).empty())
      append_range(Code, Line);
  const ArrayRef<text::Token> Dropped =
      declarationAround(Code, offsetOf(Inside, Text));
  if (Dropped.empty())
    return std::nullopt;
  for (const text::Token &Next : Dropped)
    blank(Text, Next.Offset, Next.endOffset());
  const text::LineIndex Lines(Text);
  return LineSpan{Inside.File, Lines.lineOf(Dropped.front().Offset),
                  Lines.lineOf(Dropped.back().Offset)};
}

bool isCalledAt(StringRef Text, const Location &Name) {
  return Text.substr(offsetOf(Name, Text))
      .drop_while([](char C) { return isAlnum(C) || C == '_'; })
      .ltrim()
      .starts_with("(");
}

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
  const std::size_t Start = Before.find_last_of(";{}", At) + 1;
  for (const text::Token &Next : text::scan(Before.substr(Start)))
    if (Next.Text == "static")
      blank(Text, Start + Next.Offset, Start + Next.endOffset());
  return true;
}

bool dropDefaultArgument(std::string &Text, const Location &Parameter) {
  const std::size_t Equals =
      Text.find_first_of("=;{", offsetOf(Parameter, Text));
  if (Equals == std::string::npos || Text[Equals] != '=')
    return false;
  int Depth = 0;
  for (const text::Token &Next : text::scan(StringRef(Text).substr(Equals))) {
    if (Depth == 0 && is_contained({",", ")"}, Next.Text))
      return blank(Text, Equals, Equals + Next.Offset);
    Depth += is_contained({"(", "{", "["}, Next.Text) -
             is_contained({")", "}", "]"}, Next.Text);
  }
  return false;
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
