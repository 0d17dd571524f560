// Findings and gaps as JSON values, for code that builds or reads JSON itself.
// Such code includes <nlohmann/json.hpp> in its own source file: that header is
// slow to compile, so ours only declare its types.

#ifndef UMGUARD_COMMON_REPORT_JSONVALUES_H
#define UMGUARD_COMMON_REPORT_JSONVALUES_H

#include "common/report/Report.h"

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace umguard {

/// Keeps the members of an object in the order in which they were added.
using JsonValue = nlohmann::ordered_json;

/// An element of a report's `findings` or `incomplete`.
JsonValue toJson(const Finding &F);
JsonValue toJson(const Gap &G);

/// With each `StoryStep` as a member `step`, which is no part of the report.
JsonValue toJsonWithSteps(const Finding &F);
JsonValue toJsonWithSteps(const std::vector<Note> &Notes);

/// The inverses of `toJsonWithSteps` and `toJson`, for values that they made.
Finding findingFromJson(const JsonValue &Value);
Gap gapFromJson(const JsonValue &Value);

/// Both end with a line break, and write U+FFFD for bytes that are not UTF-8.
std::string toIndentedText(const JsonValue &Value);
std::string toOneLine(const JsonValue &Value);

} // namespace umguard

#endif
