// The settings of a project.

#ifndef UMGUARD_TOOL_CONFIG_CONFIG_H
#define UMGUARD_TOOL_CONFIG_CONFIG_H

#include "passes/check/Check.h"
#include "tool/config/PathPattern.h"
#include "tool/config/RuleSet.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace umguard::tool {

inline constexpr llvm::StringLiteral ConfigFileName = ".umguard.yaml";

struct Config {
  /// The file that was read, if any. Absolute.
  std::string Path;

  /// Never empty, and without repeats.
  std::vector<Platform> Platforms = {defaultPlatform()};
  RuleSet Rules = RuleSet::defaults();
  std::vector<PathPattern> Exclude;
  std::vector<std::string> ExtraFlags;
  bool Strict = false;
  std::optional<std::uint64_t> GpuMemory;
  std::uint64_t Budget = AnalysisOptions().Budget;
  /// From `--time-limit`.
  Deadline StopAt;
  /// Absolute, or empty.
  std::string Baseline;
  std::vector<libraries::Description> Libraries;
  /// The file's text, which the locations in `Libraries` point into.
  std::shared_ptr<const std::string> Text;

  bool excludes(llvm::StringRef AbsolutePath) const;
  /// Whether the finding's rule is on and its file is not excluded.
  bool selects(const Finding &F) const;
  AnalysisOptions analysisOptions(const Platform &Target) const;

  // These read a value of the file or of the command line.
  llvm::Error setPlatforms(llvm::StringRef List);
  llvm::Error addPlatforms(llvm::StringRef List);
  llvm::Error amendRules(llvm::StringRef Globs) {
    return Rules.applyList(Globs);
  }
  llvm::Error setGpuMemory(llvm::StringRef Size);
  llvm::Error setBudget(llvm::StringRef Count);
  /// The time starts now.
  llvm::Error setTimeLimit(llvm::StringRef Time);
};

} // namespace umguard::tool

#endif
