#include "passes/rewrite/source/Outline.h"

#include "passes/text/SourceText.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace umguard::rewrite {
Outline::Outline(std::string Contents) : Text(std::move(Contents)), Lines{0} {
  for (unsigned I = 0; I < Text.size(); ++I)
    if (Text[I] == '\n' || (Text[I] == '\r' && Text[I + 1] != '\n'))
      Lines.push_back(I + 1);
}

unsigned Outline::offsetOf(unsigned Line, unsigned Column) const {
  if (Line == 0 || Line > Lines.size())
    return Line == 0 ? 0 : Text.size();
  const unsigned Begin = Lines[Line - 1];
  const unsigned Into = Column == 0 ? indentAt(Begin).size() : Column - 1;
  return std::min(Begin + Into, lineEnd(Begin));
}

std::pair<unsigned, unsigned> Outline::lineAndColumn(unsigned Offset) const {
  const auto Next = std::ranges::upper_bound(Lines, Offset);
  return {Next - Lines.begin(), Offset - Next[-1] + 1};
}

unsigned Outline::lineBegin(unsigned Offset) const {
  return std::ranges::upper_bound(Lines, Offset)[-1];
}

unsigned Outline::lineEnd(unsigned Offset) const {
  return std::min(Text.find_first_of("\r\n", Offset), Text.size());
}

unsigned Outline::nextLine(unsigned Offset) const {
  const auto Next = std::ranges::upper_bound(Lines, Offset);
  return Next == Lines.end() ? Text.size() : *Next;
}

llvm::StringRef Outline::indentAt(unsigned Offset) const {
  return text().drop_front(lineBegin(Offset)).take_while([](char C) {
    return C == ' ' || C == '\t';
  });
}

llvm::StringRef Outline::newlineAt(unsigned Offset) const {
  const unsigned End = lineEnd(Offset);
  if (End < Text.size())
    return text().slice(End, nextLine(End));
  return Lines.size() > 1 ? newlineAt(Lines[Lines.size() - 2]) : "\n";
}

llvm::StringRef Outline::textOf(const Element &E) const {
  return text().slice(E.Range.Begin, E.Range.End);
}

const std::vector<Outline::Element> &Outline::elements() const {
  if (Elements)
    return *Elements;
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  clang::Lexer Lexer({}, Language, Text.data(), Text.data(),
                     Text.data() + Text.size());
  Lexer.SetCommentRetentionState(true);
  std::vector<Element> &All = Elements.emplace();
  while (true) {
    clang::Token Token;
    Lexer.LexFromRawLexer(Token);
    if (Token.is(clang::tok::eof))
      return All;
    const auto End =
        static_cast<unsigned>(Lexer.getBufferLocation() - Text.data());
    const Span Range{End - Token.getLength(), End};
    Element::Kind Is =
        Token.is(clang::tok::comment) ? Element::Comment : Element::Code;
    Element *Last =
        All.empty() || Token.isAtStartOfLine() ? nullptr : &All.back();
    if (Last && (Last->Is == Element::Directive ||
                 (Last->Is == Element::Code && Is == Element::Code))) {
      if (Last->Is == Element::Directive && Last->Name.empty())
        Last->Name = text().slice(Range.Begin, Range.End).str();
      Last->Range.End = End;
      continue;
    }
    if (Token.is(clang::tok::hash))
      Is = Element::Directive;
    All.push_back({Is, Range, ""});
  }
}

llvm::StringRef Outline::indentOfCode(unsigned Offset) const {
  const unsigned Line = lineBegin(Offset);
  const auto It = std::ranges::upper_bound(
      elements(), Line, {}, [](const Element &E) { return E.Range.End; });
  const bool InComment = It != elements().end() && It->Is == Element::Comment &&
                         It->Range.Begin < Line;
  return indentAt(InComment ? It->Range.Begin : Offset);
}

bool Outline::mentions(Span Range, llvm::StringRef Name) const {
  return anyName(Range, [&](llvm::StringRef Word) { return Word == Name; });
}

bool Outline::anyName(Span Range,
                      llvm::function_ref<bool(llvm::StringRef)> Test) const {
  return anyWord(text().slice(Range.Begin, Range.End), Test);
}

bool Outline::bindsToStatement(const Element &Pragma) const {
  return Pragma.Name == "pragma" &&
         llvm::none_of(
             std::initializer_list<const char *>{"barrier", "flush", "wait"},
             [&](const char *Word) {
               return textOf(Pragma).rtrim().ends_with(Word) &&
                      !textOf(Pragma).contains("nowait");
             });
}

std::optional<unsigned> Outline::lineAbove(unsigned PrecedingEnd,
                                           unsigned Begin) const {
  // The first of the lines that belong with the statement.
  std::optional<unsigned> First;
  std::vector<unsigned> Conditionals;
  bool Bound = false;
  unsigned Previous = PrecedingEnd;
  auto It =
      std::ranges::upper_bound(elements(), PrecedingEnd, {},
                               [](const Element &E) { return E.Range.End; });
  for (; It != elements().end() && It->Range.Begin <= Begin; ++It) {
    const unsigned Line = lineBegin(It->Range.Begin);
    if (!Bound && Line > nextLine(Previous))
      First.reset();
    if (!First && Line >= Previous)
      First = Line;
    Previous = It->Range.End;
    if (It->Is != Element::Directive)
      continue;
    if (bindsToStatement(*It)) {
      Bound = true;
      continue;
    }
    if (It->opensConditional())
      Conditionals.push_back(First.value_or(Line));
    First.reset();
    if (It->Name == "endif" && !Conditionals.empty()) {
      if (Bound)
        First = Conditionals.back();
      Conditionals.pop_back();
    }
  }
  return First;
}

std::optional<unsigned> Outline::endOfBareLine(unsigned Offset) const {
  const unsigned End = lineEnd(Offset);
  auto It = std::ranges::upper_bound(
      elements(), Offset, {}, [](const Element &E) { return E.Range.End; });
  for (; It != elements().end() && It->Range.Begin < End; ++It)
    if (It->Is != Element::Comment || It->Range.End > End)
      return std::nullopt;
  return End;
}

} // namespace umguard::rewrite
