// Turns what the runtime sees into findings: symbolised, filtered, each printed
// once, and passed on to the launcher.

#ifndef UMGUARD_RUNTIME_REPORT_REPORTER_H
#define UMGUARD_RUNTIME_REPORT_REPORTER_H

#include "runtime/options/Options.h"
#include "runtime/options/Suppressions.h"
#include "runtime/report/Journal.h"
#include "runtime/report/Symbolizer.h"

#include <map>
#include <mutex>
#include <set>
#include <tuple>

namespace umguard {

/// One step of a finding's story.
struct Scene {
  /// A phrase without capital or full stop, such as "allocated by thread 7".
  std::string Title;
  /// Null for a remark that has no place.
  StackRef Calls = nullptr;
};

struct Incident {
  Rule Id;
  std::string Message;
  /// The finding sits on the first.
  std::vector<Scene> Scenes;
  /// False if a correct program could look the same.
  bool Proven = true;
};

/// Safe to use from any thread.
class Reporter {
public:
  /// Without a `JournalPath` there is no launcher, and `conclude` does its
  /// part.
  Reporter(const Options &Opts, std::vector<Suppression> Suppressions,
           std::string JournalPath);

  /// Returns whether it is an error that the user wants to hear of.
  bool report(const Incident &Seen);

  /// Names something that goes unchecked, once for each reason.
  void gap(const std::string &Reason, StackRef Calls = nullptr);

  void reach(Milestone Reached);
  void print(std::string_view Text) const;

  /// The user's own frame in each stack.
  std::vector<Frame> places(std::span<const StackRef> Stacks);

  /// The status with which this process should exit, given the program's own.
  int conclude(int Status);

  /// Ends the process after an error.
  [[noreturn]] void halt();
  /// Ends the process because the runtime cannot go on.
  [[noreturn]] void fail(const std::string &Cause);

private:
  bool publish(const Incident &Seen);
  bool suppressed(const Incident &Seen,
                  std::span<const std::vector<Frame>> Stacks);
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
};

/// "the main thread" or "thread 1234".
std::string describeThread(int Id);

/// "file.cu:12", or "(module+0x12)" without line tables.
std::string describePlace(const Frame &F);

/// A finding as text, with the stack of each scene.
std::string formatIncident(const Incident &Seen, const Finding &Found,
                           std::span<const std::vector<Frame>> Stacks,
                           bool Color);

} // namespace umguard

#endif
