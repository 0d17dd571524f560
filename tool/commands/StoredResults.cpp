#include "tool/commands/StoredResults.h"

#include "passes/frontend/parse/ArchivedReport.h"
#include "tool/config/ConfigFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"

namespace umguard {

static void fields(auto &Archive, AnalysisResult &Result) {
  auto &[Results, Allocations, Launches, Accesses, Trace, ReachedEntry, Spent] =
      Result;
  Archive(Results.Findings, Results.Gaps, Allocations, Launches, Accesses,
          ReachedEntry, Spent.Steps, Spent.StepsIn, Spent.Passed);
}

namespace tool {

/// The linker's hash of the running executable. Empty if it cannot be read.
static std::string ownBuildId() {
  const auto Own =
      llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(
          llvm::sys::fs::getMainExecutable(nullptr, nullptr)));
  return Own ? llvm::toHex(llvm::object::getBuildID(Own->getBinary())) : "";
}

/// All that the results depend on, beside the program.
static std::optional<std::string> questionFor(const Config &Settings) {
  static const std::string Id = ownBuildId();
  if (Id.empty())
    return std::nullopt;
  return Id + dumpConfig(Settings);
}

std::optional<std::vector<AnalysisResult>> loadResults(const Build &Compiled,
                                                       const ProgramPlan &Plan,
                                                       const Config &Settings) {
  const std::optional<std::string> Question = questionFor(Settings);
  const std::optional<std::string> Answer =
      Question ? Compiled.recall(Plan, *Question) : std::nullopt;
  if (!Answer)
    return std::nullopt;
  std::vector<AnalysisResult> Results;
  frontend::ArchiveReader{*Answer}(Results);
  return Results;
}

void storeResults(const Build &Compiled, const ProgramPlan &Plan,
                  const Config &Settings,
                  const std::vector<AnalysisResult> &Results) {
  const std::optional<std::string> Question = questionFor(Settings);
  if (!Question || hasPassed(Settings.StopAt))
    return;
  std::string Answer;
  llvm::raw_string_ostream Out(Answer);
  frontend::ArchiveWriter{Out}(Results);
  Compiled.remember(Plan, *Question, Answer);
}

} // namespace tool
} // namespace umguard
