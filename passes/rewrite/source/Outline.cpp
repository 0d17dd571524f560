#include "passes/rewrite/source/Outline.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace umguard::rewrite {

Outline::Outline(std::string Contents)
    : Text(std::make_unique<std::string>(std::move(Contents))), Lines(*Text) {}

unsigned Outline::offsetOf(unsigned Line, unsigned Column) const {
  if (Line == 0 || Line > Lines.lineCount())
    return Line == 0 ? 0 : Text->size();
  const unsigned Begin = Lines.startOf(Line);
  const unsigned Into = Column == 0 ? indentAt(Begin).size() : Column - 1;
  return std::min(Begin + Into, lineEnd(Begin));
}

std::pair<unsigned, unsigned> Outline::lineAndColumn(unsigned Offset) const {
  return {Lines.lineOf(Offset), Lines.columnOf(Offset)};
}

unsigned Outline::lineBegin(unsigned Offset) const {
  return Lines.startOf(Lines.lineOf(Offset));
}

unsigned Outline::lineEnd(unsigned Offset) const {
  return std::min(Text->find_first_of("\r\n", Offset), Text->size());
}

unsigned Outline::nextLine(unsigned Offset) const {
  return Lines.startOf(Lines.lineOf(Offset) + 1);
}

llvm::StringRef Outline::indentAt(unsigned Offset) const {
  return text().drop_front(lineBegin(Offset)).take_while([](char C) {
    return C == ' ' || C == '\t';
  });
}

llvm::StringRef Outline::newlineAt(unsigned Offset) const {
  const unsigned End = lineEnd(Offset);
  if (End < Text->size())
    return text().slice(End, nextLine(End));
  return Lines.lineCount() > 1 ? newlineAt(Lines.startOf(Lines.lineCount() - 1))
                               : "\n";
}

llvm::ArrayRef<text::Token> Outline::tokensIn(Span Range) const {
  if (!Tokens)
    Tokens = text::scan(text());
  auto At = [&](unsigned Offset) {
    return std::ranges::lower_bound(*Tokens, Offset, {}, &text::Token::Offset) -
           Tokens->begin();
  };
  return llvm::ArrayRef(*Tokens)
      .take_front(At(std::max(Range.Begin, Range.End)))
      .drop_front(At(Range.Begin));
}

bool Outline::mentions(Span Range, llvm::StringRef Name) const {
  return anyName(Range, [&](llvm::StringRef Word) { return Word == Name; });
}

bool Outline::anyName(Span Range,
                      llvm::function_ref<bool(llvm::StringRef)> Test) const {
  return llvm::any_of(tokensIn(Range), [&](const text::Token &T) {
    return T.isWord() && Test(T.Text);
  });
}

const std::vector<Outline::Element> &Outline::elements() const {
  if (Elements)
    return *Elements;
  std::vector<Element> &All = Elements.emplace();
  for (const text::Token &T : text::scanWithComments(text())) {
    const Element::Kind Is = T.isComment()   ? Element::Comment
                             : T.Text == "#" ? Element::Directive
                                             : Element::Code;
    const bool Continues =
        !T.StartsLine &&
        (All.back().Is == Element::Directive ||
         (All.back().Is == Element::Code && Is == Element::Code));
    if (!Continues)
      All.push_back({Is, {T.Offset, T.Offset}, {}});
    All.back().Range.End = T.endOffset();
  }
  for (Element &E : All)
    if (E.Is == Element::Directive)
      E.Name = text::directiveName(tokensIn(E.Range));
  return All;
}

llvm::ArrayRef<Outline::Element> Outline::elementsFrom(unsigned Offset) const {
  const auto First = std::ranges::upper_bound(
      elements(), Offset, {}, [](const Element &E) { return E.Range.End; });
  return llvm::ArrayRef(elements()).drop_front(First - elements().begin());
}

llvm::StringRef Outline::indentOfCode(unsigned Offset) const {
  const unsigned Line = lineBegin(Offset);
  const llvm::ArrayRef<Element> Rest = elementsFrom(Line);
  const bool InComment = !Rest.empty() && Rest[0].Is == Element::Comment &&
                         Rest[0].Range.Begin < Line;
  return indentAt(InComment ? Rest[0].Range.Begin : Offset);
}

bool Outline::bindsToStatement(const Element &E) const {
  // OpenMP's standalone directives are statements themselves.
  return E.Name == "pragma" &&
         !llvm::is_contained({"barrier", "flush", "taskwait", "wait"},
                             tokensIn(E.Range).back().Text);
}

std::optional<unsigned> Outline::lineAbove(unsigned PrecedingEnd,
                                           unsigned Begin) const {
  // The first of the lines that belong with the statement.
  std::optional<unsigned> First;
  std::vector<unsigned> Conditionals;
  bool HasPragma = false;
  unsigned Previous = PrecedingEnd;
  for (const Element &E : elementsFrom(PrecedingEnd)) {
    if (E.Range.Begin > Begin)
      break;
    const unsigned Line = lineBegin(E.Range.Begin);
    if (!HasPragma && Line > nextLine(Previous))
      First.reset();
    if (!First && Line >= Previous)
      First = Line;
    Previous = E.Range.End;
    if (E.Is != Element::Directive)
      continue;
    if (bindsToStatement(E)) {
      HasPragma = true;
      continue;
    }
    if (E.opensConditional())
      Conditionals.push_back(First.value_or(Line));
    First.reset();
    if (E.Name == "endif" && !Conditionals.empty()) {
      if (HasPragma)
        First = Conditionals.back();
      Conditionals.pop_back();
    }
  }
  return First;
}

bool Outline::hasConditionalHead(Span Gap) const {
  llvm::ArrayRef<text::Token> Code;
  for (const Element &E : elementsFrom(Gap.Begin)) {
    if (E.Range.End > Gap.End)
      break;
    if (E.Is == Element::Code && E.Range.Begin >= Gap.Begin)
      Code = tokensIn(E.Range);
    else if ((E.Name == "endif" || E.switchesArm()) && !Code.empty() &&
             !llvm::is_contained({";", "{", "}", ":"}, Code.back().Text))
      return true;
  }
  return false;
}

llvm::StringRef Outline::nextCode(unsigned Offset) const {
  for (const Element &E : elementsFrom(Offset))
    if (const llvm::ArrayRef<text::Token> Code =
            tokensIn({std::max(Offset, E.Range.Begin), E.Range.End});
        E.Is == Element::Code && !Code.empty())
      return Code.front().Text;
  return "";
}

std::optional<unsigned> Outline::endOfBareLine(unsigned Offset) const {
  const unsigned End = lineEnd(Offset);
  for (const Element &E : elementsFrom(Offset)) {
    if (E.Range.Begin >= End)
      break;
    if (E.Is != Element::Comment || E.Range.End > End)
      return std::nullopt;
  }
  return End;
}

} // namespace umguard::rewrite
