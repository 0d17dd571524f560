#include "common/report/Formats.h"
#include "common/report/JsonWriter.h"
#include "common/support/SourceLines.h"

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

class SarifWriter {
public:
  SarifWriter(std::string &Out, const FormatContext &Context)
      : J(Out), Context(Context) {}

  void writeLog(const Report &R) {
    J.object([&] {
      J.key("$schema").string(Schema);
      J.key("version").string("2.1.0");
      J.key("runs").array([&] { J.object([&] { writeRun(R); }); });
    });
  }

private:
  void writeRun(const Report &R) {
    J.key("tool").object([&] {
      J.key("driver").object([&] {
        J.key("name").string("umguard");
        J.key("semanticVersion").string(UMGUARD_VERSION);
        J.key("rules").objects(allRules(),
                               [&](const RuleInfo &Info) { writeRule(Info); });
      });
    });
    J.key("columnKind").string("unicodeCodePoints");
    J.key("invocations").array([&] { J.object([&] { writeInvocation(R); }); });
    J.key("results").objects(R.Findings, [&](Finding F) {
      if (F.Loc.File.empty())
        F.Loc = {Context.Program};
      writeResult(F);
    });
  }

  void writeRule(const RuleInfo &Info) {
    const std::string Full =
        std::string(Info.Summary) + " " + std::string(Info.Remedy);
    J.key("id").string(Info.Name);
    writeText("shortDescription", Info.Summary);
    writeText("fullDescription", Full);
    J.key("help").object([&] {
      J.key("text").string(Full);
      if (Context.RulePage && !Context.RulePage(Info.Id).empty())
        J.key("markdown").string(Context.RulePage(Info.Id));
    });
    J.key("defaultConfiguration").object([&] {
      J.key("enabled").boolean(Info.OnByDefault);
      J.key("level").string(severityName(Info.DefaultSeverity));
    });
  }

  void writeInvocation(const Report &R) {
    J.key("executionSuccessful").boolean(Context.Succeeded);
    J.key("toolExecutionNotifications").objects(R.Gaps, [&](const Gap &G) {
      writeNotification(G.Loc, G.Reason);
    });
    J.key("toolConfigurationNotifications")
        .objects(Context.Stale,
                 [&](const Note &N) { writeNotification(N.Loc, N.Message); });
  }

  void writeNotification(const Location &Loc, std::string_view Message) {
    J.key("level").string("warning");
    writeText("message", Message);
    J.key("locations").array([&] {
      if (!Loc.File.empty())
        J.object([&] { writePhysicalLocation(Loc); });
    });
  }

  void writeResult(const Finding &F) {
    J.key("ruleId").string(ruleInfo(F.Id).Name);
    J.key("ruleIndex").number(static_cast<std::uint64_t>(F.Id));
    J.key("level").string(severityName(F.Level));
    writeText("message", F.Message);
    J.key("locations").array([&] { J.object([&] { writePlace(F); }); });
    writeFingerprint(F);
    writeNotes(F);
    if (!F.Fixes.empty())
      J.key("fixes").array([&] { J.object([&] { writeFix(F); }); });
    J.key("properties").object([&] {
      J.key("platforms").strings(F.Platforms);
    });
  }

  void writePlace(const Finding &F) {
    writePhysicalLocation(F.Loc);
    if (F.Function.empty())
      return;
    J.key("logicalLocations").array([&] {
      J.object([&] {
        J.key("fullyQualifiedName").string(F.Function);
        J.key("kind").string("function");
      });
    });
  }

  /// Findings that hash alike are numbered in order.
  void writeFingerprint(const Finding &F) {
    const std::string_view Code = sourceLine(F.Loc);
    const std::uint64_t Hash = stableHash(F, Code);
    J.key("partialFingerprints").object([&] {
      J.key("umguardFinding/v1")
          .string(std::to_string(Hash) + ":" + std::to_string(++Seen[Hash]));
    });
  }

  void writeNotes(const Finding &F) {
    if (F.Notes.empty())
      return;
    std::uint64_t Id = 0;
    J.key("relatedLocations").objects(F.Notes, [&](const Note &N) {
      J.key("id").number(++Id);
      writeNote(N);
    });

    // GitHub rejects a step that has no file.
    std::vector<Note> Steps = F.Notes;
    std::erase_if(Steps, [](const Note &N) { return N.Loc.File.empty(); });
    Steps.push_back({F.Loc, F.Message});
    auto WriteThread = [&] {
      J.key("locations").objects(Steps, [&](const Note &N) {
        J.key("location").object([&] { writeNote(N); });
      });
    };
    J.key("codeFlows").array([&] {
      J.object(
          [&] { J.key("threadFlows").array([&] { J.object(WriteThread); }); });
    });
  }

  void writeNote(const Note &N) {
    writePhysicalLocation(N.Loc);
    writeText("message", N.Message);
  }

  void writeFix(const Finding &F) {
    std::map<std::string, std::vector<FixIt>> ByFile;
    for (const FixIt &Fix : F.Fixes)
      ByFile[Fix.Begin.File].push_back(Fix);
    writeText("description", ruleInfo(F.Id).Remedy);
    J.key("artifactChanges").objects(ByFile, [&](const auto &Change) {
      writeArtifact(Change.first);
      J.key("replacements").objects(Change.second, [&](const FixIt &Fix) {
        writeReplacement(Fix);
      });
    });
  }

  void writeReplacement(const FixIt &Fix) {
    J.key("deletedRegion").object([&] {
      writePosition("start", Fix.Begin);
      writePosition("end", Fix.End);
    });
    J.key("insertedContent").object([&] { J.key("text").string(Fix.Text); });
  }

  void writePhysicalLocation(const Location &Loc) {
    if (Loc.File.empty())
      return;
    J.key("physicalLocation").object([&] {
      writeArtifact(Loc.File);
      if (Loc.Line != 0)
        J.key("region").object([&] { writePosition("start", Loc); });
    });
  }

  void writeArtifact(const std::string &File) {
    J.key("artifactLocation").object([&] {
      J.key("uri").string(toUri(File));
      if (!File.starts_with('/'))
        J.key("uriBaseId").string("%SRCROOT%");
    });
  }

  void writePosition(const std::string &Side, const Location &Loc) {
    J.key(Side + "Line").number(Loc.Line);
    if (Loc.Column != 0)
      J.key(Side + "Column").number(characterColumn(Loc));
  }

  void writeText(std::string_view Key, std::string_view Text) {
    J.key(Key).object([&] { J.key("text").string(escapeMessage(Text)); });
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

  JsonWriter J;
  const FormatContext &Context;
  std::map<std::uint64_t, unsigned> Seen;
};

} // namespace

std::string formatSarif(const Report &R, const FormatContext &Context) {
  std::string Out;
  SarifWriter(Out, Context).writeLog(R);
  return Out;
}

} // namespace umguard
