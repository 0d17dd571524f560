// The analysis of every program on every platform, merged into one report.

#ifndef UMGUARD_TOOL_COMMANDS_SURVEY_H
#define UMGUARD_TOOL_COMMANDS_SURVEY_H

#include "tool/commands/Session.h"
#include "tool/output/CheckOutput.h"

namespace umguard::tool {

/// Analyses the session's build. No filter has been applied to the outcome.
CheckOutcome surveyPrograms(const Session &S);

/// Sorts the report. Findings of one rule on one line become the first of them,
/// with the platforms of all.
void mergeRepeats(Report &R);

/// The selected rules that can give a finding on the selected platforms.
RuleSet rulesInForce(const Config &Settings);

} // namespace umguard::tool

#endif
