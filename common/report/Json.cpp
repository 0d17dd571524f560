// The JSON report, which docs/formats.md describes.

#include "common/report/Formats.h"
#include "common/report/JsonValues.h"

#include <nlohmann/json.hpp>

namespace umguard {

NLOHMANN_JSON_SERIALIZE_ENUM(StoryStep::Part,
                             {{StoryStep::Remark, "remark"},
                              {StoryStep::Allocation, "allocation"},
                              {StoryStep::Change, "change"},
                              {StoryStep::Work, "work"},
                              {StoryStep::UselessWait, "useless-wait"},
                              {StoryStep::Access, "access"},
                              {StoryStep::LateWait, "late-wait"},
                              {StoryStep::Call, "call"},
                              {StoryStep::Advice, "advice"}})

namespace {

constexpr unsigned FormatVersion = 1;

JsonValue notesToJson(const std::vector<Note> &Notes) {
  JsonValue Array = JsonValue::array();
  for (const Note &N : Notes)
    Array.push_back({{"file", N.Loc.File},
                     {"line", N.Loc.Line},
                     {"column", N.Loc.Column},
                     {"message", N.Message}});
  return Array;
}

template <typename T> JsonValue allToJson(const std::vector<T> &Items) {
  JsonValue Array = JsonValue::array();
  for (const T &Item : Items)
    Array.push_back(toJson(Item));
  return Array;
}

Location locationFromJson(const JsonValue &Value) {
  return {Value.value("file", ""), Value.value("line", 0U),
          Value.value("column", 0U)};
}

JsonValue stepToJson(const StoryStep &Step) {
  return {{"part", Step.Is},
          {"label", Step.Label},
          {"thread", Step.Thread},
          {"stream", Step.Stream}};
}

StoryStep stepFromJson(const JsonValue &Value) {
  return {Value.at("part").get<StoryStep::Part>(), Value.value("label", ""),
          Value.value("thread", ""), Value.value("stream", "")};
}

std::string dump(const JsonValue &Value, int Indent) {
  return Value.dump(Indent, ' ', /*ensure_ascii=*/false,
                    JsonValue::error_handler_t::replace) +
         '\n';
}

} // namespace

JsonValue toJson(const Finding &F) {
  return {{"rule", ruleInfo(F.Id).Name},  {"severity", severityName(F.Level)},
          {"file", F.Loc.File},           {"line", F.Loc.Line},
          {"column", F.Loc.Column},       {"message", F.Message},
          {"function", F.Function},       {"platforms", F.Platforms},
          {"notes", notesToJson(F.Notes)}};
}

JsonValue toJson(const Gap &G) {
  JsonValue Result{{"file", G.Loc.File},
                   {"line", G.Loc.Line},
                   {"kind", gapInfo(G.Kind).Name},
                   {"reason", G.Reason},
                   {"remedy", gapInfo(G.Kind).Remedy}};
  if (!G.Notes.empty())
    Result["notes"] = notesToJson(G.Notes);
  return Result;
}

JsonValue toJsonWithSteps(const std::vector<Note> &Notes) {
  JsonValue Array = notesToJson(Notes);
  for (std::size_t I = 0; I < Notes.size(); ++I)
    Array[I]["step"] = stepToJson(Notes[I].Step);
  return Array;
}

JsonValue toJsonWithSteps(const Finding &F) {
  JsonValue Result = toJson(F);
  Result["notes"] = toJsonWithSteps(F.Notes);
  Result["step"] = stepToJson(F.Step);
  return Result;
}

Finding findingFromJson(const JsonValue &Value) {
  Finding F;
  F.Id = findRule(Value.value("rule", "")).value_or(F.Id);
  if (Value.value("severity", "") == severityName(Severity::Warning))
    F.Level = Severity::Warning;
  F.Loc = locationFromJson(Value);
  F.Message = Value.value("message", "");
  F.Function = Value.value("function", "");
  Value.at("platforms").get_to(F.Platforms);
  for (const JsonValue &N : Value.at("notes"))
    F.Notes.push_back({locationFromJson(N), N.value("message", ""),
                       stepFromJson(N.at("step"))});
  F.Step = stepFromJson(Value.at("step"));
  return F;
}

Gap gapFromJson(const JsonValue &Value) {
  return {
      locationFromJson(Value), Value.value("reason", ""),
      findGapKind(Value.value("kind", "")).value_or(GapKind::InternalError)};
}

std::string toIndentedText(const JsonValue &Value) { return dump(Value, 2); }

std::string toOneLine(const JsonValue &Value) { return dump(Value, -1); }

std::string formatJson(const Report &R, const FormatContext &Context) {
  JsonValue Whole{{"version", FormatVersion},
                  {"findings", allToJson(R.Findings)},
                  {"incomplete", allToJson(R.Gaps)}};
  if (!Context.Stale.empty())
    Whole["stale"] = notesToJson(Context.Stale);
  for (const auto &[Name, Count] : Context.Counts)
    Whole["summary"][Name] = Count;
  return toIndentedText(Whole);
}

} // namespace umguard
