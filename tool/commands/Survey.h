// The analysis of every program on every platform, merged into one report.

#ifndef UMGUARD_TOOL_COMMANDS_SURVEY_H
#define UMGUARD_TOOL_COMMANDS_SURVEY_H

#include "tool/commands/Session.h"
#include "tool/output/CheckOutput.h"

namespace umguard::tool {

/// Analyses the session's build. No filter has been applied to the outcome.
/// If just one analysis is run, it also records what fix-its need, and is left
/// in `ForFixIts` unless that is null.
CheckOutcome
surveyPrograms(const Session &S,
               std::shared_ptr<AnalysisResult> *ForFixIts = nullptr);

/// The findings and gaps of one program on all the selected platforms, merged.
Report surveyProgram(Program &P, const Config &Settings);

/// Links each program on a thread with a large stack, shows progress, and calls
/// `Visit` with the index of its plan. Prints the errors of linking, and
/// returns them as gaps. A plan for which `IsDone` holds is left out.
std::vector<Gap>
forEachProgram(const Session &S, llvm::ArrayRef<ProgramPlan> Plans,
               llvm::function_ref<void(std::size_t, Program &)> Visit,
               llvm::function_ref<bool(std::size_t)> IsDone = nullptr);

/// Sorts the report. Findings of one rule on one line become the first of them,
/// with the platforms of all.
void mergeRepeats(Report &R);

/// The selected rules that can give a finding on the selected platforms.
RuleSet rulesInForce(const Config &Settings);

} // namespace umguard::tool

#endif
