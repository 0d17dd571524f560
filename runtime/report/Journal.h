// How the checked processes tell the launcher what they found: each appends
// records to one file, so nothing is lost when a process dies.

#ifndef UMGUARD_RUNTIME_REPORT_JOURNAL_H
#define UMGUARD_RUNTIME_REPORT_JOURNAL_H

#include "common/report/Report.h"
#include "runtime/options/Options.h"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace umguard {

/// Holds the journal's path. It is private to the launcher and the library.
inline constexpr const char *JournalVariable = "UMGUARD_JOURNAL";

enum class Milestone : std::uint8_t {
  /// The library is in a process.
  Loaded,
  /// A process initialised CUDA through the hooks.
  Checking,
  /// The runtime could not do its job.
  Failed,
};

std::string journalRecord(Milestone Reached);
std::string journalRecord(const Finding &Found);
std::string journalRecord(const Gap &Unchecked);
/// A gap that counts only if the process ends without withdrawing it.
std::string journalProvisional(int Process, const Gap &Unchecked);
std::string journalWithdrawal(int Process);
/// The suppression on this line of its file hid a finding.
std::string journalSuppression(unsigned Line);
/// This line of a suppression file would hide a finding.
std::string journalNewSuppression(const std::string &Line);

/// The sum of any number of records.
struct Outcome {
  /// Sorted. A rule broken on one line by several processes appears once.
  Report Merged;
  std::set<Milestone> Reached;
  std::set<unsigned> UsedSuppressions;
  std::set<std::string> NewSuppressions;
  /// By process, the gaps that it has not withdrawn.
  std::multimap<int, Gap> Provisional;

  /// A record that was cut short is skipped.
  void read(std::string_view Records);

  /// Given the program's own status.
  int exitStatus(int Status, const Options &Opts) const;

  /// Writes the report and the suppressions that `Opts` ask for. Returns an
  /// error, or nothing.
  std::string writeFiles(const Options &Opts, const std::string &Program) const;
};

/// A finding that the runtime could not prove is made milder than its rule, and
/// leaves the exit status alone.
bool failsRun(const Finding &Found);

} // namespace umguard

#endif
