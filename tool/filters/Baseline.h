// Findings and gaps that a project has accepted for now, known by their code.

#ifndef UMGUARD_TOOL_FILTERS_BASELINE_H
#define UMGUARD_TOOL_FILTERS_BASELINE_H

#include "common/report/Report.h"
#include "tool/config/Config.h"
#include "tool/support/SourceCache.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <string>
#include <variant>
#include <vector>

namespace umguard::tool {

/// An entry holds no line number, so it follows its line within its function.
/// It follows a function to a new name, or a file to a new folder, once the old
/// one is gone. It hides one finding, so a copy of the line is reported.
class Baseline {
public:
  /// Whether a file, by its absolute path, may still hold a function.
  using FunctionTest =
      llvm::function_ref<bool(const std::string &File, llvm::StringRef Name)>;
  /// What an entry accepts.
  using Subject = std::variant<Rule, GapKind>;
  /// Whether this check would have reported such a finding or gap on a line.
  using CoverageTest = llvm::function_ref<bool(Subject, const Location &)>;

  /// An empty baseline that belongs at `Path`, which is absolute.
  explicit Baseline(std::string Path);
  static llvm::Expected<Baseline> read(const std::string &Path);
  static llvm::Expected<Baseline> parse(llvm::StringRef Text, std::string Path);
  std::string serialize() const;

  /// Adds the findings and gaps of a check, and those of its settings that bear
  /// on which there are.
  void accept(const Report &Results, const Config &Settings,
              SourceCache &Sources);
  /// Whether a check with `Settings` finds all that those settings did.
  bool isReproducedBy(const Config &Settings) const;
  /// Adds the entries of `Other`, and the settings that they were found with.
  void merge(const Baseline &Other);

  /// Removes the findings that the entries match, and those entries. Returns
  /// how many.
  std::size_t removeKnown(std::vector<Finding> &Findings, SourceCache &Sources,
                          FunctionTest MayHold);

  /// Likewise for gaps. Returns them.
  std::vector<Gap> removeKnown(std::vector<Gap> &Gaps, SourceCache &Sources);

  /// Removes the entries that this check shows to hide nothing, and returns a
  /// warning for each. That takes every line that an entry could match to have
  /// been checked. Call it after `removeKnown`.
  std::vector<Note> removeStale(SourceCache &Sources, CoverageTest WasChecked);

private:
  struct Entry {
    std::string File;
    Subject Accepts;
    /// Empty for a gap.
    std::string Function;
    std::string Code;

    auto operator<=>(const Entry &) const = default;
  };

  llvm::Error readDocument(llvm::StringRef Text);
  llvm::Error readList(const llvm::json::Array &List, bool OfGaps);
  Entry entryOf(const Finding &F, SourceCache &Sources) const;
  Entry entryOf(const Gap &G, SourceCache &Sources) const;
  /// Pairs each of the `Wanted` with an entry, if it can, and removes those
  /// entries. Returns which of the `Wanted` have one.
  std::vector<bool> claim(llvm::ArrayRef<Entry> Wanted, FunctionTest MayHold);
  std::string portablePath(llvm::StringRef File) const;
  /// The file with this path from `Directory` or, if it is gone, those of the
  /// project that it may have become.
  std::vector<std::string> whereabouts(llvm::StringRef File) const;

  std::string Path;
  /// Where the entries' paths start.
  std::string Directory;
  /// The names of profiles.
  std::vector<std::string> Platforms;
  bool Strict = false;
  std::vector<Entry> Entries;
};

} // namespace umguard::tool

#endif
