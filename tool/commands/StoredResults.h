// Keeps the results of an analysis in the cache, beside the program's bitcode.

#ifndef UMGUARD_TOOL_COMMANDS_STOREDRESULTS_H
#define UMGUARD_TOOL_COMMANDS_STOREDRESULTS_H

#include "passes/frontend/Frontend.h"
#include "tool/config/Config.h"

#include <optional>
#include <vector>

namespace umguard::tool {

/// The results, one for each platform, that this very build of umguard found
/// with these settings. Absent if a file of the program has changed since.
std::optional<std::vector<AnalysisResult>> loadResults(const Build &Compiled,
                                                       const ProgramPlan &Plan,
                                                       const Config &Settings);

/// Results that a time limit has cut short are not stored. Nor is a trace.
void storeResults(const Build &Compiled, const ProgramPlan &Plan,
                  const Config &Settings,
                  const std::vector<AnalysisResult> &Results);

} // namespace umguard::tool

#endif
