// umguard-run: starts a program with the runtime preloaded, and gathers what
// all of its processes found.

#include "runtime/launcher/Child.h"
#include "runtime/launcher/Plan.h"
#include "runtime/report/Journal.h"
#include "runtime/support/Files.h"
#include "runtime/support/Range.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

namespace umguard {
namespace {

void say(const std::string &Text) {
  std::fprintf(stderr, "umguard: %s\n", Text.c_str());
}

void prependToVariable(const char *Name, const std::string &Item) {
  const std::string Old = environment(Name);
  setenv(Name, (Old.empty() ? Item : Item + ":" + Old).c_str(), 1);
}

/// A private folder for the journal, and for a name of the library that
/// `LD_PRELOAD` can hold: that list has no way to quote a space or a colon.
class Workspace {
public:
  Workspace() {
    const std::string Parent = environment("TMPDIR");
    const bool Usable =
        Parent.starts_with('/') && Parent.find_first_of(" :") == Parent.npos;
    Path = (Usable ? Parent : "/tmp") + "/umguard-XXXXXX";
    Made = mkdtemp(Path.data()) != nullptr;
  }
  ~Workspace() {
    unlink(journal().c_str());
    unlink(link().c_str());
    rmdir(Path.c_str());
  }

  bool made() const { return Made; }
  std::string journal() const { return Path + "/journal"; }

  std::string preloadable(const std::string &Library) const {
    const bool Plain = Library.find_first_of(" :") == Library.npos;
    return Plain || symlink(Library.c_str(), link().c_str()) != 0 ? Library
                                                                  : link();
  }

private:
  std::string link() const { return Path + "/libumguard_rt.so"; }

  std::string Path;
  bool Made;
};

void fail(const std::string &Cause, Outcome &Result) {
  say("error: " + Cause);
  Result.Reached.insert(Milestone::Failed);
}

/// Runs the program on each platform. Returns the first ending that is not a
/// success.
Ending runOnEachPlatform(const Plan &P, Outcome &Result) {
  const Workspace Space;
  if (!Space.made()) {
    fail("cannot make a temporary folder: " + std::string(std::strerror(errno)),
         Result);
    return {};
  }
  setenv(JournalVariable, Space.journal().c_str(), 1);
  prependToVariable("LD_PRELOAD", Space.preloadable(P.Library));
  prependToVariable("ASAN_OPTIONS", "verify_asan_link_order=0");

  Ending Worst;
  const std::vector<Platform> Platforms = P.Opts.platforms();
  for (const Platform &On : Platforms) {
    if (Platforms.size() > 1)
      say("running as " + std::string(On.Spelling));
    std::vector<Setting> Settings = P.Settings;
    Settings.push_back({findOption("platform"), std::string(On.Spelling)});
    setenv(OptionsVariable, formatSettings(Settings).c_str(), 1);
    const Ending End = runToEnd(P.Program, P.Arguments);
    if (!End.Error.empty()) {
      fail("cannot run " + quote(P.Program) + ": " + End.Error, Result);
      return End;
    }
    if (Worst.Status == 0)
      Worst = End;
    if (End.Signal == SIGINT || End.Signal == SIGTERM)
      break;
  }
  std::string Records;
  readFile(Space.journal(), Records, GiB);
  Result.read(Records);
  return Worst;
}

void addGap(const Gap &Unchecked, Outcome &Result) {
  if (std::ranges::count(Result.Merged.Gaps, Unchecked))
    return;
  Result.Merged.Gaps.push_back(Unchecked);
  say("not checked: " + Unchecked.Reason);
}

/// A run in which nothing was checked must not look clean, nor one that ended
/// ahead of its last checks.
void checkCoverage(const Plan &P, Outcome &Result) {
  if (Result.Reached.contains(Milestone::Failed))
    return;
  for (const auto &[Process, Unchecked] : Result.Provisional)
    addGap(Unchecked, Result);
  if (!Result.Reached.contains(Milestone::Loaded))
    fail("the runtime never started in " + quote(P.Program), Result);
  else if (!Result.Reached.contains(Milestone::Checking))
    addGap({{}, "the program never initialised CUDA", GapKind::Unobserved},
           Result);
}

void summarise(const Plan &P, const Outcome &Result, int Status) {
  if (const std::size_t Count = Result.Merged.Findings.size(); Count > 1)
    say(std::to_string(Count) + " findings");
  // A run that stopped early says nothing about what a whole one would need.
  for (const Suppression &Entry : P.Suppressions)
    if (Status == 0 && !Result.UsedSuppressions.contains(Entry.Line))
      say("note: " + P.Opts.Suppressions + ":" + std::to_string(Entry.Line) +
          ": this suppression hid nothing");
}

int launch(const CommandLine &Given) {
  Plan P;
  if (const std::string Error = makePlan(Given, P); !Error.empty()) {
    say("error: " + Error);
    return FailureStatus;
  }
  Outcome Result;
  const Ending End = runOnEachPlatform(P, Result);
  checkCoverage(P, Result);
  if (const std::string Error = Result.writeFiles(P.Opts, P.Program);
      !Error.empty())
    fail(Error, Result);

  const int Status = Result.exitStatus(End.Status, P.Opts);
  summarise(P, Result, Status);
  if (End.Signal && (Status == End.Status || P.Opts.AbortOnError))
    repeatSignal(End.Signal);
  return Status;
}

} // namespace
} // namespace umguard

int main(int Count, char **Arguments) {
  using namespace umguard;
  CommandLine Given;
  const std::string Error =
      parseCommandLine({Arguments, Arguments + Count}, Given);
  if (!Error.empty()) {
    say("error: " + Error);
    return FailureStatus;
  }
  if (!Given.Help && !Given.Version)
    return launch(Given);
  std::fputs(Given.Help ? helpText().c_str()
                        : "umguard-run " UMGUARD_VERSION "\n",
             stdout);
  return 0;
}
