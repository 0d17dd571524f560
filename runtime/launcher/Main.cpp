// umguard-run: starts a program with the runtime preloaded, and gathers what
// all of its processes found.

#include "common/support/Outputs.h"
#include "runtime/driver/Driver.h"
#include "runtime/launcher/Child.h"
#include "runtime/launcher/CommandLine.h"
#include "runtime/options/Suppressions.h"
#include "runtime/report/Journal.h"
#include "runtime/report/Symbolizer.h"
#include "runtime/support/Elf.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <sys/stat.h>

namespace umguard {
namespace {

struct Plan {
  Options Opts;
  std::vector<Setting> Settings;
  std::vector<Suppression> Suppressions;
  std::vector<std::string> Arguments;
  std::string Program;
  std::string Library;
};

void say(const std::string &Text) {
  std::fprintf(stderr, "umguard: %s\n", Text.c_str());
}

std::string environment(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

void prependToVariable(const char *Name, const std::string &Item) {
  const std::string Old = environment(Name);
  setenv(Name, (Old.empty() ? Item : Item + ":" + Old).c_str(), 1);
}

std::string directoryOf(const std::string &Path) {
  return Path.substr(0, Path.size() - baseName(Path).size());
}

std::string chooseOptions(const CommandLine &Given, Plan &Out) {
  const std::string Error =
      parseSettings(environment(OptionsVariable), Out.Settings);
  if (!Error.empty())
    return std::string(OptionsVariable) + ": " + Error;
  Out.Settings.insert(Out.Settings.end(), Given.Settings.begin(),
                      Given.Settings.end());
  // The program may change its directory.
  for (Setting &S : Out.Settings)
    if (S.Option->namesFile())
      S.Value = absolutePath(S.Value);
  return applySettings(Out.Settings, Out.Opts);
}

/// Catches before the run what would otherwise spoil its end.
std::string checkFiles(Plan &Out) {
  const Options &Opts = Out.Opts;
  for (const std::string &Path :
       {Opts.Report, Opts.LogPath, Opts.ProfileJson, Opts.Timeline})
    if (!Path.empty() && access(Path.c_str(), W_OK) != 0 &&
        access(directoryOf(Path).c_str(), W_OK) != 0)
      return "cannot write '" + Path + "': " + std::strerror(errno);
  std::vector<std::string> Inputs = Out.Arguments;
  Inputs.insert(Inputs.end(), {findProgram(Inputs[0]), Opts.Suppressions});
  for (const std::string &Path : {Opts.Report, Opts.ProfileJson, Opts.Timeline})
    if (const std::string Why = objectionToOutput(Path, Inputs); !Why.empty())
      return "a report " + Why + " " + Path;
  if (!Opts.Symbolizer.empty() && Symbolizer::locate(Opts.Symbolizer).empty())
    return "cannot find the symbolizer " + quote(Opts.Symbolizer);
  return loadSuppressions(Opts.Suppressions, Out.Suppressions);
}

std::string checkProgram(Plan &Out) {
  const std::string Name = quote(Out.Arguments[0]);
  Out.Program = findProgram(Out.Arguments[0]);
  struct stat Status;
  if (stat(Out.Program.c_str(), &Status) != 0)
    return "cannot run " + Name + ": " + std::strerror(errno);
  if (((Status.st_mode & S_ISUID) && Status.st_uid != getuid()) ||
      ((Status.st_mode & S_ISGID) && Status.st_gid != getgid()))
    return Name + " changes its user or group, so it would ignore the runtime";
  const std::optional<ElfFacts> Facts = inspectElf(Out.Program);
  if (Facts && !Facts->Dynamic)
    return Name + " is not a dynamically linked program, so the runtime "
                  "cannot be loaded into it";
  if (Facts && Facts->ManagedVariables && !Out.Opts.AllowManagedVariables)
    return managedVariablesRefusal(Name);
  return {};
}

std::string findLibrary(Plan &Out) {
  const std::string Here = directoryOf(linkTarget("/proc/self/exe"));
  for (const char *Folder : {"../lib/", "../lib64/", ""}) {
    Out.Library = Here + Folder + "libumguard_rt.so";
    if (access(Out.Library.c_str(), R_OK) == 0)
      return {};
  }
  return "cannot find libumguard_rt.so in " + Here + "../lib";
}

std::string makePlan(const CommandLine &Given, Plan &Out) {
  Out.Arguments = Given.Program;
  std::string Error = chooseOptions(Given, Out);
  for (auto *Step : {checkFiles, checkProgram, findLibrary})
    if (Error.empty())
      Error = Step(Out);
  return Error.empty() ? cu::loadDriver() : Error;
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

/// A run in which nothing was checked must not look clean.
void checkCoverage(const Plan &P, Outcome &Result) {
  if (Result.Reached.contains(Milestone::Failed))
    return;
  if (!Result.Reached.contains(Milestone::Loaded)) {
    fail("the runtime never started in " + quote(P.Program), Result);
  } else if (!Result.Reached.contains(Milestone::Checking)) {
    Result.Merged.Gaps.push_back(
        {{}, "the program never initialised CUDA", GapKind::Unobserved});
    say("not checked: " + Result.Merged.Gaps.back().Reason);
  }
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
  if (const std::string Error = Result.writeReport(P.Opts, P.Program);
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
      parseCommandLine({Arguments + 1, Arguments + Count}, Given);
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
