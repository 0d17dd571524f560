// Findings that a project has accepted for now, known by their code.

#ifndef UMGUARD_TOOL_BASELINE_H
#define UMGUARD_TOOL_BASELINE_H

#include "common/report/Report.h"
#include "tool/Config.h"
#include "tool/SourceCache.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace umguard {

/// An entry holds no line number, so it follows its line within the file, and
/// the file to another folder. It hides one finding, so a copy of the line is
/// reported.
class Baseline {
public:
  /// An empty baseline that belongs at `Path`, which is absolute.
  explicit Baseline(std::string Path);
  static llvm::Expected<Baseline> read(const std::string &Path);

  /// Records the settings that bear on which findings there are.
  void describe(const Config &Settings);
  /// Whether a check with `Settings` finds all that those settings did.
  bool isReproducedBy(const Config &Settings) const;

  void add(const Finding &F, SourceCache &Sources);
  std::string serialize() const;

  /// Removes the findings that the entries match, and those entries. Returns
  /// how many.
  std::size_t removeKnown(std::vector<Finding> &Findings, SourceCache &Sources);

  /// The entries that are left, if each line that still has their code
  /// `WasChecked` for their rule.
  std::vector<Note>
  stale(SourceCache &Sources,
        llvm::function_ref<bool(Rule, const Location &)> WasChecked) const;

private:
  struct Entry {
    std::string File;
    Rule Id = Rule::HostAccessWhileGpuActive;
    std::string Function;
    std::string Code;

    auto operator<=>(const Entry &) const = default;
  };

  Entry entryOf(const Finding &F, SourceCache &Sources) const;
  std::string portablePath(llvm::StringRef File) const;
  bool isGone(const Entry &Known) const;
  llvm::Error parse(llvm::StringRef Text);

  std::string Path;
  /// Where the entries' paths start.
  std::string Directory;
  /// The names of profiles.
  std::vector<std::string> Platforms;
  bool Strict = false;
  std::vector<Entry> Entries;
};

} // namespace umguard

#endif
