#include "runtime/launcher/Plan.h"

#include "common/support/Outputs.h"
#include "runtime/driver/Driver.h"
#include "runtime/support/Elf.h"
#include "runtime/support/Files.h"
#include "runtime/support/Rank.h"
#include "runtime/support/Text.h"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

namespace umguard {
namespace {

namespace fs = std::filesystem;

std::string chooseOptions(const CommandLine &Given, Plan &Out) {
  const std::string Error =
      parseSettings(environment(OptionsVariable), Out.Settings);
  if (!Error.empty())
    return std::string(OptionsVariable) + ": " + Error;
  Out.Settings.insert(Out.Settings.end(), Given.Settings.begin(),
                      Given.Settings.end());
  // The program may change its directory.
  for (Setting &S : Out.Settings)
    if (S.Option->namesFile() && !S.Value.empty())
      S.Value = currentDirectory() / fs::path(S.Value);
  return applySettings(Out.Settings, Out.Opts);
}

bool holdsSuppressions(std::string_view Text) {
  std::vector<Suppression> Entries;
  return parseSuppressions(Text, Entries).empty();
}

/// Catches before the run what would otherwise spoil its end.
std::string checkFiles(Plan &Out) {
  const Options &Opts = Out.Opts;
  for (const std::string &Path :
       {Opts.Report, Opts.LogPath, Opts.GenSuppressions, Opts.ProfileJson,
        Opts.Timeline})
    if (!Path.empty() && access(Path.c_str(), W_OK) != 0 &&
        access(fs::path(Path).parent_path().c_str(), W_OK) != 0)
      return "cannot write '" + Path + "': " + std::strerror(errno);
  std::vector<std::string> Inputs = Out.Arguments;
  Inputs.push_back(findProgram(Inputs[0]));
  if (const std::string Why =
          objectionToOutput(Opts.GenSuppressions, Inputs, holdsSuppressions);
      !Why.empty())
    return "the suppressions " + Why + " " + Opts.GenSuppressions;
  Inputs.push_back(Opts.Suppressions);
  for (const std::string &Path : {Opts.Report, Opts.ProfileJson, Opts.Timeline})
    if (const std::string Why = objectionToOutput(withRank(Path), Inputs);
        !Why.empty())
      return "a report " + Why + " " + withRank(Path);
  if (!Opts.Symbolizer.empty() &&
      access(findProgram(Opts.Symbolizer).c_str(), X_OK) != 0)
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
  const fs::path Here = fs::path(ownExecutable()).parent_path();
  for (const char *Folder : {"../lib/", "../lib64/", ""}) {
    Out.Library = Here / Folder / "libumguard_rt.so";
    if (access(Out.Library.c_str(), R_OK) == 0)
      return {};
  }
  return "cannot find libumguard_rt.so in " + (Here / "../lib").string();
}

} // namespace

std::string makePlan(const CommandLine &Given, Plan &Out) {
  Out.Arguments = Given.Program;
  std::string Error = chooseOptions(Given, Out);
  for (auto *Step : {checkFiles, checkProgram, findLibrary})
    if (Error.empty())
      Error = Step(Out);
  return Error.empty() ? cu::loadDriver() : Error;
}

} // namespace umguard
