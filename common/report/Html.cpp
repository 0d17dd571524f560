// The HTML report: the files of page/, around the report as JSON.

#include "common/report/FixDiff.h"
#include "common/report/Formats.h"
#include "common/report/Groups.h"
#include "common/report/JsonValues.h"
#include "common/support/SourceLines.h"

#include <nlohmann/json.hpp>

#include <map>
#include <set>

namespace umguard {
namespace {

constexpr std::string_view Page =
#include "Page.inc"
    ;
constexpr std::string_view DataMark = "@data@";

/// The lines of source to show on each side of a place.
constexpr unsigned Margin = 2;

/// A generated file may be one enormous line.
std::string clipLine(std::string_view Line) {
  constexpr std::size_t MostCharacters = 400;
  std::string_view Rest = Line;
  for (std::size_t Count = 0; Count < MostCharacters && !Rest.empty(); ++Count)
    takeCodePoint(Rest);
  Line.remove_suffix(Rest.size());
  return std::string(Line) + (Rest.empty() ? "" : " ...");
}

/// Without a `<`, no text can end the script element that holds it.
std::string escapeForScript(std::string_view Json) {
  std::string Escaped;
  for (const char C : Json)
    if (C == '<')
      Escaped += "\\u003c";
    else
      Escaped += C;
  return Escaped;
}

/// Builds what page/Page.js reads. It holds only the source lines that are
/// shown.
class PageData {
public:
  explicit PageData(const FormatContext &Context) : Context(Context) {}

  JsonValue build(const Report &R) {
    JsonValue Data{{"scope", Context.Scope},
                   {"verdict", Context.Verdict},
                   {"counts", JsonValue::object()},
                   {"findings", JsonValue::array()},
                   {"gaps", JsonValue::array()},
                   {"stale", toJsonWithSteps(Context.Stale)},
                   {"margin", Margin}};
    for (const auto &[Name, Count] : Context.Counts)
      Data["counts"][Name] = Count;
    for (const FindingGroup &Group : groupFindings(R.Findings))
      Data["findings"].push_back(finding(Group));
    for (const GapGroup &Group : groupGaps(R.Gaps))
      Data["gaps"].push_back(gap(Group));
    quote(Context.Stale);
    Data["sources"] = sources();
    return Data;
  }

private:
  JsonValue finding(const FindingGroup &Group) {
    Finding Told = *Group.First;
    Told.Notes = notesUnderLead(*Group.First);
    if (Told.Loc != Told.lead())
      Told.Function.clear();
    Told.Loc = Group.First->lead();
    quote(Told.Loc);
    quote(Told.Notes);

    JsonValue Result = toJsonWithSteps(Told);
    Result["remedy"] = ruleInfo(Told.Id).Remedy;
    Result["others"] = toJsonWithSteps(Group.Others);
    for (const FixIt &Fix : Group.Fixes)
      if (const SourceLines *Source = sourceOf(Fix.Begin.File)) {
        const FixDiff Diff = diffOf(Fix, *Source);
        quote(Fix.Begin);
        quote(Fix.End);
        Result["fixes"].push_back({{"file", Fix.Begin.File},
                                   {"line", Diff.Line},
                                   {"removed", Diff.Removed},
                                   {"added", Diff.Added}});
      }
    return Result;
  }

  JsonValue gap(const GapGroup &Group) {
    quote(Group.First->Loc);
    quote(Group.First->Notes);
    JsonValue Result = toJson(*Group.First);
    Result["notes"] = toJsonWithSteps(Group.First->Notes);
    Result["others"] = toJsonWithSteps(Group.Others);
    return Result;
  }

  void quote(const Location &Loc) {
    if (Loc.Line == 0)
      return;
    for (unsigned Line = std::max(Loc.Line, Margin + 1) - Margin;
         Line <= Loc.Line + Margin; ++Line)
      Quoted[Loc.File].insert(Line);
  }

  void quote(const std::vector<Note> &Notes) {
    for (const Note &N : Notes)
      quote(N.Loc);
  }

  const SourceLines *sourceOf(const std::string &File) const {
    return Context.Source ? Context.Source(File) : nullptr;
  }

  JsonValue sources() const {
    JsonValue Files = JsonValue::array();
    for (const auto &[File, Numbers] : Quoted) {
      const SourceLines *Source = sourceOf(File);
      JsonValue Lines = JsonValue::array();
      for (const unsigned Number : Numbers)
        if (Source && Number <= Source->lineCount())
          Lines.push_back(
              JsonValue::array({Number, clipLine(Source->line(Number))}));
      Files.push_back({{"file", File}, {"lines", std::move(Lines)}});
    }
    return Files;
  }

  const FormatContext &Context;
  std::map<std::string, std::set<unsigned>> Quoted;
};

} // namespace

std::string formatHtml(const Report &R, const FormatContext &Context) {
  return std::string(Page).replace(
      Page.find(DataMark), DataMark.size(),
      escapeForScript(toOneLine(PageData(Context).build(R))));
}

} // namespace umguard
