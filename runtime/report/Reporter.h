// Turns what the runtime sees into findings: symbolised, filtered, each printed
// once, and passed on to the launcher.

#ifndef UMGUARD_RUNTIME_REPORT_REPORTER_H
#define UMGUARD_RUNTIME_REPORT_REPORTER_H

#include "runtime/options/Options.h"
#include "runtime/options/Suppressions.h"
#include "runtime/report/Journal.h"
#include "runtime/report/Violation.h"
#include "runtime/stacks/Symbolizer.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include <unistd.h>

namespace umguard {

/// Safe to use from any thread.
class Reporter {
public:
  /// Without a `JournalPath` there is no launcher, and `conclude` does its
  /// part.
  Reporter(const Options &Opts, std::vector<Suppression> Suppressions,
           std::string JournalPath);

  /// Returns whether it is an error that the user wants to hear of.
  bool report(const Violation &Seen);

  /// Names something that goes unchecked, once for each reason.
  void gap(GapKind Kind, const std::string &Reason, StackRef Calls = nullptr);

  /// Likewise, but once for each line.
  void gapOnLine(const std::string &Reason, StackRef Calls);

  /// Names something that may break a rule, once for each line. What turns the
  /// rule off or suppresses its findings there hides this too.
  void undecided(Rule Id, const std::string &Reason, StackRef Calls);

  /// Names something that is looked into only later, at the latest when the
  /// process exits. The launcher lists it if the process never gets there, as
  /// when a signal ends it.
  void gapUnlessExits(const std::string &Reason);
  /// Whether this process has named any. It takes no lock.
  bool hasProvisionalGaps() const { return ProvisionalIn == getpid(); }
  void withdrawProvisionalGaps();

  void reach(Milestone Reached);
  void print(std::string_view Text) const;

  /// The user's own frame in the stack.
  Frame place(StackRef Calls);
  std::vector<Frame> frames(StackRef Calls);

  /// The status with which this process should exit, given the program's own.
  int conclude(int Status);

  /// Ends the process after an error.
  [[noreturn]] void halt();
  /// Ends the process because the runtime cannot go on.
  [[noreturn]] void fail(const std::string &Cause);

private:
  bool publish(const Violation &Seen);
  bool suppressed(Rule Id, std::span<const std::vector<Frame>> Stacks);
  void publishGap(GapKind Kind, const std::string &Reason, const Frame *Place);
  void record(const std::string &Record);

  const Options &Opts;
  const std::vector<Suppression> Suppressions;
  const std::string JournalPath;
  std::mutex Lock;
  Symbolizer Symbols;
  /// What this process has recorded.
  std::string Records;
  std::map<std::tuple<Rule, bool, StackRef, StackRef>, bool> Verdicts;
  std::set<std::tuple<Rule, bool, std::string>> Printed;
  std::set<std::string> Gaps;
  std::set<std::pair<Rule, StackRef>> UndecidedStacks;
  std::set<StackRef> StacksWithGaps;
  std::set<std::string> Provisional;
  /// The process that named those. A forked child starts with its parent's.
  std::atomic<int> ProvisionalIn = 0;
};

} // namespace umguard

#endif
