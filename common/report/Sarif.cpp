#include "common/report/Formats.h"
#include "common/report/JsonValues.h"
#include "common/support/SourceLines.h"

#include <nlohmann/json.hpp>

#include <map>

namespace umguard {
namespace {

constexpr std::string_view Schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
    "sarif-schema-2.1.0.json";

std::string toUri(std::string_view Path) {
  constexpr std::string_view Hex = "0123456789ABCDEF";
  std::string Uri = Path.starts_with('/') ? "file://" : "";
  for (const char C : Path) {
    const auto Byte = static_cast<unsigned char>(C);
    const bool IsLetter = (Byte | 0x20) >= 'a' && (Byte | 0x20) <= 'z';
    if (IsLetter ||
        std::string_view("0123456789-._~/").find(C) != std::string_view::npos)
      Uri += C;
    else
      Uri += {'%', Hex[Byte >> 4], Hex[Byte & 15]};
  }
  return Uri;
}

/// In a SARIF message `{0}` is a placeholder and `[a](b)` is a link.
std::string escapeMessage(std::string_view Text) {
  const bool LooksLinked = Text.find("](") != std::string_view::npos;
  std::string Escaped;
  for (const char C : Text) {
    if (C == '{' || C == '}')
      Escaped += C;
    else if (LooksLinked && (C == '[' || C == ']' || C == '\\'))
      Escaped += '\\';
    Escaped += C;
  }
  return Escaped;
}

/// FNV-1a of what identifies a finding wherever its line moves.
std::uint64_t stableHash(const Finding &F, std::string_view Code) {
  std::uint64_t Hash = 0xCBF29CE484222325;
  for (const std::string_view Part :
       {ruleInfo(F.Id).Name, std::string_view(F.Loc.File),
        std::string_view(F.Function), Code})
    for (const char C : Part)
      if (C != ' ' && C != '\t')
        Hash = (Hash ^ static_cast<unsigned char>(C)) * 0x100000001B3;
  return Hash;
}

JsonValue listOf(JsonValue Only) {
  JsonValue List = JsonValue::array();
  List.push_back(std::move(Only));
  return List;
}

JsonValue message(std::string_view Text) {
  return {{"text", escapeMessage(Text)}};
}

JsonValue artifact(const std::string &File) {
  JsonValue Artifact{{"uri", toUri(File)}};
  if (!File.starts_with('/'))
    Artifact["uriBaseId"] = "%SRCROOT%";
  return Artifact;
}

/// Each function builds the SARIF object of its name.
class SarifBuilder {
public:
  explicit SarifBuilder(const FormatContext &Context) : Context(Context) {}

  JsonValue run(const Report &R) {
    JsonValue Rules = JsonValue::array(), Results = JsonValue::array();
    for (const RuleInfo &Info : allRules())
      Rules.push_back(rule(Info));
    for (Finding F : R.Findings) {
      if (F.Loc.File.empty())
        F.Loc = {Context.Program};
      Results.push_back(result(F));
    }
    const JsonValue Driver{{"name", "umguard"},
                           {"semanticVersion", UMGUARD_VERSION},
                           {"rules", std::move(Rules)}};
    return {{"tool", {{"driver", Driver}}},
            {"columnKind", "unicodeCodePoints"},
            {"invocations", listOf(invocation(R))},
            {"results", std::move(Results)}};
  }

private:
  JsonValue rule(const RuleInfo &Info) const {
    const std::string Full =
        std::string(Info.Summary) + " " + std::string(Info.Remedy);
    JsonValue Help{{"text", Full}};
    if (Context.RulePage && !Context.RulePage(Info.Id).empty())
      Help["markdown"] = Context.RulePage(Info.Id);
    return {{"id", Info.Name},
            {"shortDescription", message(Info.Summary)},
            {"fullDescription", message(Full)},
            {"help", std::move(Help)},
            {"defaultConfiguration",
             {{"enabled", Info.OnByDefault},
              {"level", severityName(Info.DefaultSeverity)}}}};
  }

  JsonValue invocation(const Report &R) const {
    JsonValue Gaps = JsonValue::array(), Stale = JsonValue::array();
    for (const Gap &G : R.Gaps)
      Gaps.push_back(notification(G.Loc, G.Reason));
    for (const Note &N : Context.Stale)
      Stale.push_back(notification(N.Loc, N.Message));
    return {{"executionSuccessful", Context.Succeeded},
            {"toolExecutionNotifications", std::move(Gaps)},
            {"toolConfigurationNotifications", std::move(Stale)}};
  }

  JsonValue notification(const Location &Loc, std::string_view Text) const {
    return {{"level", "warning"},
            {"message", message(Text)},
            {"locations",
             Loc.File.empty() ? JsonValue::array() : listOf(location(Loc))}};
  }

  JsonValue result(const Finding &F) {
    JsonValue Place = location(F.Loc);
    if (!F.Function.empty())
      Place["logicalLocations"] =
          listOf({{"fullyQualifiedName", F.Function}, {"kind", "function"}});
    JsonValue Result{
        {"ruleId", ruleInfo(F.Id).Name},
        {"ruleIndex", static_cast<unsigned>(F.Id)},
        {"level", severityName(F.Level)},
        {"message", message(F.Message)},
        {"locations", listOf(std::move(Place))},
        {"partialFingerprints", {{"umguardFinding/v1", fingerprint(F)}}}};
    if (!F.Notes.empty()) {
      Result["relatedLocations"] = relatedLocations(F);
      Result["codeFlows"] = listOf({{"threadFlows", listOf(threadFlow(F))}});
    }
    if (!F.Fixes.empty())
      Result["fixes"] = listOf(fix(F));
    Result["properties"]["platforms"] = F.Platforms;
    return Result;
  }

  /// Findings that hash alike are numbered in order.
  std::string fingerprint(const Finding &F) {
    const std::uint64_t Hash = stableHash(F, sourceLine(F.Loc));
    return std::to_string(Hash) + ":" + std::to_string(++Seen[Hash]);
  }

  JsonValue relatedLocations(const Finding &F) const {
    JsonValue All = JsonValue::array();
    for (const Note &N : F.Notes) {
      // GitHub rejects the whole log if one of these has no file.
      const Location &Loc = N.Loc.File.empty() ? F.Loc : N.Loc;
      if (Loc.File.empty())
        continue;
      JsonValue Related{{"id", All.size() + 1}};
      Related.update(location(Note{Loc, N.Message}));
      All.push_back(std::move(Related));
    }
    return All;
  }

  JsonValue threadFlow(const Finding &F) const {
    JsonValue Steps = JsonValue::array();
    // GitHub rejects a step that has no file.
    for (const Note &N : F.Notes)
      if (!N.Loc.File.empty())
        Steps.push_back({{"location", location(N)}});
    Steps.push_back({{"location", location(Note{F.Loc, F.Message})}});
    return {{"locations", std::move(Steps)}};
  }

  JsonValue fix(const Finding &F) const {
    std::map<std::string, JsonValue> ByFile;
    for (const FixIt &Fix : F.Fixes) {
      JsonValue Region = position("start", Fix.Begin);
      Region.update(position("end", Fix.End));
      ByFile[Fix.Begin.File].push_back(
          {{"deletedRegion", std::move(Region)},
           {"insertedContent", {{"text", Fix.Text}}}});
    }
    JsonValue Changes = JsonValue::array();
    for (const auto &[File, Replacements] : ByFile)
      Changes.push_back({{"artifactLocation", artifact(File)},
                         {"replacements", Replacements}});
    return {{"description", message(ruleInfo(F.Id).Remedy)},
            {"artifactChanges", std::move(Changes)}};
  }

  JsonValue location(const Note &N) const {
    JsonValue Place = location(N.Loc);
    Place["message"] = message(N.Message);
    return Place;
  }

  JsonValue location(const Location &Loc) const {
    if (Loc.File.empty())
      return JsonValue::object();
    JsonValue Physical{{"artifactLocation", artifact(Loc.File)}};
    if (Loc.Line != 0)
      Physical["region"] = position("start", Loc);
    return {{"physicalLocation", std::move(Physical)}};
  }

  /// One end of a region. `Side` is "start" or "end".
  JsonValue position(const std::string &Side, const Location &Loc) const {
    JsonValue Position{{Side + "Line", Loc.Line}};
    if (Loc.Column != 0)
      Position[Side + "Column"] = characterColumn(Loc);
    return Position;
  }

  std::string_view sourceLine(const Location &Loc) const {
    const SourceLines *Text =
        Context.Source ? Context.Source(Loc.File) : nullptr;
    return Text ? Text->line(Loc.Line) : std::string_view();
  }

  std::uint64_t characterColumn(const Location &Loc) const {
    std::string_view Before = sourceLine(Loc).substr(0, Loc.Column - 1);
    std::uint64_t Column = Loc.Column - Before.size();
    for (; !Before.empty(); ++Column)
      takeCodePoint(Before);
    return Column;
  }

  const FormatContext &Context;
  std::map<std::uint64_t, unsigned> Seen;
};

} // namespace

std::string formatSarif(const Report &R, const FormatContext &Context) {
  return toIndentedText({{"$schema", Schema},
                         {"version", "2.1.0"},
                         {"runs", listOf(SarifBuilder(Context).run(R))}});
}

} // namespace umguard
