#include "tool/output/TextReport.h"

#include "common/report/FixDiff.h"
#include "tool/output/Console.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace umguard::tool {
namespace {

constexpr unsigned GutterWidth = 5;
constexpr std::size_t TabWidth = 8;
/// Bytes of a source line to show on each side of the caret.
constexpr std::size_t Reach = 120;

std::size_t widthOf(StringRef Shown) {
  const int Width = sys::unicode::columnWidthUTF8(Shown);
  return Width < 0 ? Shown.size() : static_cast<std::size_t>(Width);
}

std::string displayCode(StringRef Code) {
  std::string Shown;
  while (true) {
    auto [Before, After] = Code.split('\t');
    Shown += printable(Before);
    if (Before.size() == Code.size())
      return Shown;
    Shown.append(TabWidth - widthOf(Shown) % TabWidth, ' ');
    Code = After;
  }
}

/// The start of the character at `Offset`, or else the end of the line.
std::size_t characterAt(StringRef Line, std::size_t Offset) {
  Offset = std::min(Offset, Line.size());
  while (Offset > 0 && Offset < Line.size() && (Line[Offset] & 0xC0) == 0x80)
    --Offset;
  return Offset;
}

} // namespace

void TextReport::findings(ArrayRef<Finding> Findings, bool NamePlatforms,
                          bool AllLines) {
  for (const FindingGroup &Group : groupFindings(Findings)) {
    finding(*Group.First, NamePlatforms);
    sameCause(Group.Others, AllLines, /*WithSource=*/true);
    for (const FixIt &Fix : Group.Fixes)
      fix(Fix);
    OS << '\n';
  }
}

void TextReport::sameCause(ArrayRef<Note> Others, bool AllLines,
                           bool WithSource) {
  constexpr std::size_t FewLines = 3;
  // The count of a single line would take as much room as the line.
  const ArrayRef<Note> Shown = AllLines || Others.size() == FewLines + 1
                                   ? Others
                                   : Others.take_front(FewLines);
  for (const Note &N : Shown) {
    heading(N.Loc, "note", raw_ostream::CYAN,
            "same cause" + (N.Message.empty() ? "" : ": " + N.Message));
    if (WithSource)
      snippet(N.Loc);
  }
  if (Shown.size() < Others.size())
    note({{},
          "same cause on " +
              counted(Others.size() - Shown.size(), "more line") +
              ", which --verbose lists"});
}

void TextReport::finding(const Finding &F, bool NamePlatforms) {
  std::string Message = F.Message;
  if (NamePlatforms)
    Message += " (on " + join(F.Platforms, ", ") + ")";
  heading(F.lead(), severityName(F.Level),
          F.Level == Severity::Error ? raw_ostream::RED : raw_ostream::MAGENTA,
          Message + " [" + std::string(ruleInfo(F.Id).Name) + "]");
  snippet(F.lead());
  Location Shown = F.lead();
  for (const Note &N : notesUnderLead(F)) {
    heading(N.Loc, "note", raw_ostream::CYAN, N.Message);
    if (N.Loc != Shown && N.Step.Is != StoryStep::Advice)
      snippet(N.Loc);
    Shown = N.Loc;
  }
}

void TextReport::gap(const Gap &G) {
  heading(G.Loc, "incomplete", raw_ostream::BLUE, G.Reason);
  for (const Note &N : G.Notes)
    heading(N.Loc, "note", raw_ostream::CYAN, N.Message);
}

void TextReport::gaps(const GapGroup &Group, bool AllLines) {
  constexpr std::size_t FewNotes = 6;
  Gap First = *Group.First;
  if (!AllLines && First.Notes.size() > FewNotes + 1) {
    const std::size_t Hidden = First.Notes.size() - FewNotes;
    First.Notes.resize(FewNotes);
    First.Notes.push_back(
        {{}, "--verbose lists " + counted(Hidden, "more note")});
  }
  gap(First);
  sameCause(Group.Others, AllLines, /*WithSource=*/false);
}

void TextReport::warning(const Note &N) {
  heading(N.Loc, "warning", raw_ostream::MAGENTA, N.Message);
  snippet(N.Loc);
}

void TextReport::note(const Note &N) {
  heading(N.Loc, "note", raw_ostream::CYAN, N.Message);
  snippet(N.Loc);
}

void TextReport::remark(StringRef Kind, const Note &N) {
  heading(N.Loc, Kind, raw_ostream::BLUE, N.Message);
  snippet(N.Loc);
}

void TextReport::heading(const Location &Loc, StringRef Kind,
                         raw_ostream::Colors Color, StringRef Message) {
  if (!Loc.File.empty()) {
    OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true)
        << printableAtStart(displayPath(Loc.File) + ":");
    if (Loc.Line != 0)
      OS << Loc.Line << ':';
    if (Loc.Line != 0 && Loc.Column != 0)
      OS << Loc.Column << ':';
    OS.resetColor() << ' ';
  }
  OS.changeColor(Color, /*Bold=*/true) << Kind << ": ";
  OS.resetColor() << printable(Message) << '\n';
}

void TextReport::snippet(const Location &Loc) {
  const StringRef Line = Sources.line(Loc);
  if (Line.empty())
    return;
  const std::size_t Caret = characterAt(Line, std::max(Loc.Column, 1U) - 1);
  const std::size_t Begin = characterAt(Line, Caret - std::min(Caret, Reach));
  const std::size_t End = characterAt(Line, Caret + Reach);
  const StringRef Lead = Begin > 0 ? "..." : "";

  const std::string Number = std::to_string(Loc.Line);
  OS << right_justify(Number, GutterWidth) << " | " << Lead
     << displayCode(Line.slice(Begin, End)) << (End < Line.size() ? "..." : "")
     << '\n';
  if (Loc.Column == 0)
    return;
  OS.indent(std::max<std::size_t>(GutterWidth, Number.size())) << " | ";
  OS.indent(Lead.size() + widthOf(displayCode(Line.slice(Begin, Caret))));
  OS.changeColor(raw_ostream::GREEN, /*Bold=*/true) << '^';
  OS.resetColor() << '\n';
}

void TextReport::fix(const FixIt &Fix) {
  const SourceLines *Source = Sources.file(Fix.Begin.File);
  if (!Source)
    return;
  const FixDiff Diff = diffOf(Fix, *Source);
  heading(Fix.Begin, "fix", raw_ostream::GREEN,
          Diff.Removed.empty() ? "insert this" : "change this");
  auto Print = [&](ArrayRef<std::string> Lines, StringRef Sign,
                   raw_ostream::Colors Color) {
    for (StringRef Line : Lines) {
      OS << right_justify(Sign, GutterWidth) << " | ";
      OS.changeColor(Color) << displayCode(Line);
      OS.resetColor() << '\n';
    }
  };
  Print(Diff.Removed, "-", raw_ostream::RED);
  Print(Diff.Added, "+", raw_ostream::GREEN);
}

} // namespace umguard::tool
