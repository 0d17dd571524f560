#include "passes/rewrite/source/Layout.h"

#include "passes/rewrite/source/Style.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace umguard::rewrite {
namespace {

/// One statement to write, for one or more changes.
struct Line {
  const Insertion *First;
  std::vector<std::string> Items;
  std::set<ChangeId> Owners;

  std::string code() const {
    const std::string List = llvm::join(Items, ", ");
    return First->Head + (Items.size() > 1 ? "{" + List + "}" : List) +
           First->Tail;
  }
};

/// All that happens around one of the user's statements.
struct Surroundings {
  Statement At;
  std::vector<Line> Before, Around, After;
  std::set<ChangeId> Owners;

  void add(const Insertion &New, ChangeId Owner) {
    At = New.At;
    Owners.insert(Owner);
    std::vector<Line> &Lines = New.Where == Side::Before  ? Before
                               : New.Where == Side::After ? After
                                                          : Around;
    auto Same = llvm::find_if(Lines, [&](const Line &L) {
      return L.First->Head == New.Head && L.First->Tail == New.Tail &&
             L.First->Condition == New.Condition &&
             L.First->Directives == New.Directives;
    });
    if (Same == Lines.end())
      Same = Lines.insert(Same, {&New, {}, {}});
    if (!llvm::is_contained(Same->Items, New.Item))
      Same->Items.push_back(New.Item);
    Same->Owners.insert(Owner);
  }
};

class Writer {
public:
  explicit Writer(const FileDraft &File)
      : File(File.current()), Look(File.path(), File.original()) {}

  void open(const Surroundings &S);
  void close(const Surroundings &S);
  /// A statement that has moved to a line of its own takes its further lines
  /// along.
  void indent(const Surroundings &S);
  std::vector<TextEdit> take() { return std::move(Edits); }

private:
  /// An unbraced body that shares a line with its head moves to its own.
  bool breaksLine(const Surroundings &S) const;
  std::string indentOf(const Surroundings &S) const;
  /// Each line has a line break in front of it, or else behind it.
  void writeLines(unsigned At, llvm::ArrayRef<Line> Lines,
                  llvm::StringRef Indent, bool BreakFirst);
  void writeInline(unsigned At, llvm::ArrayRef<Line> Lines, bool SpaceFirst);
  std::string openingBrace(llvm::StringRef Indent, unsigned Near) const;
  void insert(unsigned At, const llvm::Twine &Text,
              const std::set<ChangeId> &Owners) {
    Edits.push_back({{At, At}, Text.str(), Owners});
  }

  const Outline &File;
  Style Look;
  std::vector<TextEdit> Edits;
};

bool Writer::breaksLine(const Surroundings &S) const {
  const llvm::StringRef Gap =
      File.text().slice(S.At.PrecedingEnd, S.At.Range.Begin);
  return S.At.UnbracedIn && Gap.ltrim(" \t").empty();
}

std::string Writer::indentOf(const Surroundings &S) const {
  return breaksLine(S) ? File.indentAt(*S.At.UnbracedIn).str() + Look.step()
                       : File.indentOfCode(S.At.Range.Begin).str();
}

void Writer::writeLines(unsigned At, llvm::ArrayRef<Line> Lines,
                        llvm::StringRef Indent, bool BreakFirst) {
  const std::string Break = File.newlineAt(At).str();
  std::string Said;
  for (const Line &L : Lines) {
    const std::string &Reason = L.First->Reason;
    const bool Comments =
        !Reason.empty() && std::exchange(Said, Reason) != Reason;
    auto Write = [&](const std::string &Text) {
      insert(At, BreakFirst ? Break + Text : Text + Break, L.Owners);
    };
    const std::string Comment = Comments ? "// " + Reason + "\n" : "";
    for (const std::vector<std::string> &Opening : L.First->Directives)
      llvm::for_each(Opening, Write);
    if (L.First->Condition.empty()) {
      llvm::for_each(Look.format(Comment + L.code(), Indent), Write);
    } else {
      llvm::for_each(Look.format(Comment, Indent), Write);
      Write((Indent + "if (" + L.First->Condition + ")" +
             openingBrace(Indent, At))
                .str());
      llvm::for_each(Look.format(L.code(), Indent.str() + Look.step()), Write);
      Write(Indent.str() + "}");
    }
    for (std::size_t I = 0; I < L.First->Directives.size(); ++I)
      Write("#endif");
  }
}

void Writer::writeInline(unsigned At, llvm::ArrayRef<Line> Lines,
                         bool SpaceFirst) {
  for (const Line &L : Lines) {
    const std::string &Reason = L.First->Reason;
    const std::string &Test = L.First->Condition;
    const std::string Text =
        (Reason.empty() ? "" : "/* " + Reason + " */ ") +
        (Test.empty() ? L.code() : "if (" + Test + ") { " + L.code() + " }");
    insert(At, SpaceFirst ? " " + Text : Text + " ", L.Owners);
  }
}

std::string Writer::openingBrace(llvm::StringRef Indent, unsigned Near) const {
  return Look.braceOnOwnLine() ? (File.newlineAt(Near) + Indent + "{").str()
                               : " {";
}

void Writer::open(const Surroundings &S) {
  const unsigned Begin = S.At.Range.Begin;
  const llvm::StringRef Break = File.newlineAt(Begin);
  const std::string Indent = indentOf(S);
  if (S.At.UnbracedIn)
    insert(S.At.PrecedingEnd,
           openingBrace(File.indentAt(*S.At.UnbracedIn), Begin), S.Owners);
  const std::optional<unsigned> Above =
      File.lineAbove(S.At.PrecedingEnd, Begin);
  if (breaksLine(S)) {
    writeLines(S.At.PrecedingEnd, S.Before, Indent, /*BreakFirst=*/true);
    Edits.push_back(
        {{S.At.PrecedingEnd, Begin}, (Break + Indent).str(), S.Owners});
  } else if (Above) {
    writeLines(*Above, S.Before, Indent, /*BreakFirst=*/false);
  } else {
    writeInline(Begin, S.Before, /*SpaceFirst=*/false);
  }
  for (const Line &Test : S.Around)
    insert(Begin,
           Test.code() + (Above || breaksLine(S)
                              ? openingBrace(Indent, Begin) + Break.str() +
                                    Indent + Look.step()
                              : " { "),
           Test.Owners);
}

void Writer::close(const Surroundings &S) {
  const std::optional<unsigned> LineEnd = File.endOfBareLine(S.At.Range.End);
  const bool OwnLines = LineEnd || breaksLine(S);
  const unsigned At = LineEnd.value_or(S.At.Range.End);
  auto CloseBrace = [&](llvm::StringRef Indent) {
    insert(At, OwnLines ? (File.newlineAt(At) + Indent + "}").str() : " }",
           S.Owners);
  };
  for (std::size_t I = 0; I < S.Around.size(); ++I)
    CloseBrace(indentOf(S));
  if (OwnLines)
    writeLines(At, S.After, indentOf(S), /*BreakFirst=*/true);
  else
    writeInline(At, S.After, /*SpaceFirst=*/true);
  if (S.At.UnbracedIn)
    CloseBrace(File.indentAt(*S.At.UnbracedIn));
}

void Writer::indent(const Surroundings &S) {
  if (!breaksLine(S))
    return;
  const unsigned Begin = S.At.Range.Begin;
  for (const text::Token &T :
       text::scanWithComments(File.text().slice(Begin, S.At.Range.End)))
    if (T.StartsLine && T.Offset && T.Text != "#")
      insert(Begin + T.Offset, Look.step(), S.Owners);
}

/// Nothing if no edit names the header's namespace, or the file has it.
std::optional<TextEdit> includeFor(const FileDraft &File,
                                   llvm::ArrayRef<TextEdit> Edits,
                                   llvm::StringRef HintsPath) {
  const Outline &Text = File.current();
  TextEdit Include;
  Span Users{~0U, 0};
  for (const TextEdit &Edit : Edits) {
    if (!llvm::StringRef(Edit.Text).contains("umguard::"))
      continue;
    Users = {std::min(Users.Begin, Edit.Replaced.Begin),
             std::max(Users.End, Edit.Replaced.End)};
    Include.Owners.insert(Edit.Owners.begin(), Edit.Owners.end());
  }
  if (Include.Owners.empty() || Text.includes(HintsHeader))
    return std::nullopt;
  unsigned At = Text.placeForInclude(
      Users,
      Text.isCudaOptional() || llvm::StringRef(File.path()).ends_with(".cu"));
  std::vector<std::string> Lines = {("#include \"" + HintsPath + "\"").str()};
  const Outline::CudaUse *Beside =
      Text.isCudaOptional() ? Text.cudaUseFor(Users.Begin) : nullptr;
  if (Beside && Beside->AfterInclude && *Beside->AfterInclude <= Users.Begin) {
    At = *Beside->AfterInclude;
  } else if (Beside) {
    for (const std::vector<std::string> &Test : llvm::reverse(Beside->Under))
      if (!llvm::is_contained(Text.conditionsAt(At), Test)) {
        Lines.insert(Lines.begin(), Test.begin(), Test.end());
        Lines.emplace_back("#endif");
      }
  }
  Include.Replaced = {At, At};
  for (const std::string &Directive : Lines)
    Include.Text += Directive + Text.newlineAt(At).str();
  return Include;
}

} // namespace

std::vector<TextEdit> layOut(const FileDraft &File,
                             llvm::ArrayRef<EditGroup> Changes,
                             llvm::StringRef HintsPath) {
  std::map<Span, Surroundings> Statements;
  std::map<Span, TextEdit> Replaced;
  for (const EditGroup &C : Changes) {
    for (const Insertion &I : C.Insertions)
      if (I.File == &File)
        Statements[I.At.Range].add(I, C.Id);
    for (const Replacement &R : C.Replacements)
      if (R.File == &File)
        Replaced.try_emplace(R.Range, TextEdit{R.Range, R.Text, {}})
            .first->second.Owners.insert(C.Id);
  }

  // Where edits meet, inner statements close first and outer ones open first.
  Writer Out(File);
  for (const auto &[Range, S] : llvm::reverse(Statements))
    Out.close(S);
  for (const auto &[Range, S] : Statements) {
    Out.open(S);
    // Other edits within it have taken the indentation as it was.
    auto IsWithin = [&](Span Other) {
      return Other != Range && Range.contains(Other.Begin);
    };
    if (S.At.UnbracedIn &&
        llvm::none_of(llvm::make_first_range(Statements), IsWithin) &&
        llvm::none_of(llvm::make_first_range(Replaced), IsWithin))
      Out.indent(S);
  }
  std::vector<TextEdit> Edits = Out.take();
  for (auto &[Range, Edit] : Replaced)
    Edits.push_back(std::move(Edit));
  if (std::optional<TextEdit> Include = includeFor(File, Edits, HintsPath))
    Edits.insert(Edits.begin(), std::move(*Include));
  std::ranges::stable_sort(
      Edits, {}, [](const TextEdit &Edit) { return Edit.Replaced.Begin; });
  return Edits;
}

} // namespace umguard::rewrite
