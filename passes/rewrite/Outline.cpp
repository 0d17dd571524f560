#include "passes/rewrite/Outline.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace umguard::rewrite {
namespace {

bool opensConditional(llvm::StringRef Directive) {
  return Directive.starts_with("if");
}

bool switchesArm(llvm::StringRef Directive) {
  return Directive.starts_with("el");
}

} // namespace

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

bool Outline::mentions(Span Range, llvm::StringRef Name) const {
  llvm::StringRef Rest = text().slice(Range.Begin, Range.End);
  auto InName = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  while (!(Rest = Rest.drop_until(InName)).empty()) {
    if (Rest.take_while(InName) == Name)
      return true;
    Rest = Rest.drop_while(InName);
  }
  return false;
}

std::vector<Span> Outline::arms() const {
  std::vector<Span> Arms;
  std::vector<unsigned> Open;
  for (const Element &E : elements()) {
    if (!Open.empty() && (E.Name == "endif" || switchesArm(E.Name))) {
      Arms.push_back({Open.back(), E.Range.Begin});
      Open.pop_back();
    }
    if (opensConditional(E.Name) || switchesArm(E.Name))
      Open.push_back(E.Range.End);
  }
  return Arms;
}

Span Outline::armAt(unsigned Offset) const {
  for (const Span &Arm : arms())
    if (Arm.contains(Offset))
      return Arm;
  return {0, static_cast<unsigned>(Text.size()) + 1};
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

std::optional<unsigned> Outline::lineAbove(unsigned Floor,
                                           unsigned Begin) const {
  // The first of the lines that belong with the statement.
  std::optional<unsigned> First;
  std::vector<unsigned> Conditionals;
  bool Bound = false;
  unsigned Previous = Floor;
  auto It = std::ranges::upper_bound(
      elements(), Floor, {}, [](const Element &E) { return E.Range.End; });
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
    if (opensConditional(It->Name))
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

bool Outline::includes(llvm::StringRef Header) const {
  return llvm::any_of(elements(), [&](const Element &E) {
    return E.Name == "include" && textOf(E).contains(Header);
  });
}

unsigned Outline::placeForInclude(Span Users, bool AlwaysCuda) const {
  std::optional<unsigned> AfterInclude, AfterOther, AfterCuda;
  bool PendingInclude = false;
  for (const Element &E : elements()) {
    if (E.Is == Element::Code)
      break;
    const unsigned Next = nextLine(E.Range.End);
    const Span Arm = armAt(Next - 1);
    const bool Reaches = Arm.contains(Users.Begin) && Arm.contains(Users.End);
    const bool IsInclude = E.Name == "include";
    if (IsInclude && !AlwaysCuda && textOf(E).contains("cuda"))
      AfterCuda = Reaches ? std::nullopt : std::optional(Next);
    PendingInclude |= IsInclude;
    if (!Reaches)
      continue;
    if (std::exchange(PendingInclude, false))
      AfterInclude = Next;
    // A comment that runs up to the first declaration belongs to it.
    if (E.Is == Element::Directive ||
        text().slice(Next, lineEnd(Next)).trim().empty())
      AfterOther = Next;
  }
  return AfterCuda.value_or(AfterInclude.value_or(AfterOther.value_or(0)));
}

} // namespace umguard::rewrite
