#include "common/report/Formats.h"
#include "common/report/JsonWriter.h"

namespace umguard {
namespace {

constexpr unsigned FormatVersion = 1;

void writeLocation(JsonWriter &J, const Location &Loc) {
  J.key("file").string(Loc.File);
  J.key("line").number(Loc.Line);
  J.key("column").number(Loc.Column);
}

void writeNote(JsonWriter &J, const Note &N) {
  writeLocation(J, N.Loc);
  J.key("message").string(N.Message);
}

void writeFinding(JsonWriter &J, const Finding &F) {
  J.key("rule").string(ruleInfo(F.Id).Name);
  J.key("severity").string(severityName(F.Level));
  writeLocation(J, F.Loc);
  J.key("message").string(F.Message);
  J.key("function").string(F.Function);
  J.key("platforms").strings(F.Platforms);
  J.key("notes").objects(F.Notes, [&](const Note &N) { writeNote(J, N); });
}

} // namespace

std::string formatJson(const Report &R, const FormatContext &Context) {
  std::string Out;
  JsonWriter J(Out);
  J.object([&] {
    J.key("version").number(FormatVersion);
    J.key("findings").objects(R.Findings, [&](const Finding &F) {
      writeFinding(J, F);
    });
    J.key("incomplete").objects(R.Gaps, [&](const Gap &G) {
      J.key("file").string(G.Loc.File);
      J.key("line").number(G.Loc.Line);
      J.key("kind").string(gapInfo(G.Kind).Name);
      J.key("reason").string(G.Reason);
      J.key("remedy").string(gapInfo(G.Kind).Remedy);
    });
    if (!Context.Stale.empty())
      J.key("stale").objects(Context.Stale,
                             [&](const Note &N) { writeNote(J, N); });
    if (Context.Counts.empty())
      return;
    J.key("summary").object([&] {
      for (const auto &[Name, Count] : Context.Counts)
        J.key(Name).number(Count);
    });
  });
  return Out;
}

} // namespace umguard
