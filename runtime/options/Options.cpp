#include "runtime/options/Options.h"

#include "common/report/RulePatterns.h"
#include "common/support/ByteSize.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

namespace umguard {
namespace {

constexpr std::array BackingNames{"auto", "twin", "mapped", "native"};

template <auto Member>
std::string setSwitch(Options &O, std::string_view Value) {
  const bool On = Value == "1" || Value == "true" || Value == "yes";
  if (!On && Value != "0" && Value != "false" && Value != "no")
    return "0 or 1";
  O.*Member = On;
  return {};
}

template <auto Member> std::string setText(Options &O, std::string_view Value) {
  O.*Member = Value;
  return Value.empty() ? "a path" : "";
}

std::string setPlatforms(Options &O, std::string_view Value) {
  O.Platforms.clear();
  for (std::string_view Spelling : split(Value, ',')) {
    const std::optional<Platform> Found = findPlatform(Spelling);
    if (!Found)
      return "a list of " + platformSpellings();
    O.Platforms.push_back(*Found);
  }
  return {};
}

std::string setBacking(Options &O, std::string_view Value) {
  const auto *Found = std::ranges::find(BackingNames, Value);
  if (Found == BackingNames.end())
    return "auto, twin, mapped or native";
  O.Backing = static_cast<BackingKind>(Found - BackingNames.begin());
  return {};
}

std::string setRules(Options &O, std::string_view Value) {
  for (std::string_view Glob : split(Value, ',')) {
    const bool Off = Glob.starts_with('-');
    if (Off || Glob.starts_with('+'))
      Glob.remove_prefix(1);
    const std::vector<Rule> Matching = rulesMatching(Glob);
    if (Matching.empty())
      return "rule names, but no rule matches " + quote(Glob);
    for (const Rule Id : Matching)
      if (Off)
        O.Rules.erase(Id);
      else
        O.Rules.insert(Id);
  }
  return {};
}

std::string setGpuMemory(Options &O, std::string_view Value) {
  O.GpuMemory = parseByteSize(Value).value_or(0);
  return O.GpuMemory ? "" : "a size such as 8G or 512M";
}

std::string setFormat(Options &O, std::string_view Value) {
  if (Value == "json")
    O.Format = ReportFormat::Json;
  else if (Value == "sarif")
    O.Format = ReportFormat::Sarif;
  else if (Value == "html")
    O.Format = ReportFormat::Html;
  else
    return "json, sarif or html";
  return {};
}

std::string setExitCode(Options &O, std::string_view Value) {
  const std::optional<std::uint64_t> Code = parseNumber(Value);
  if (!Code || *Code > 255)
    return "a number from 0 to 255";
  O.ErrorExitCode = static_cast<int>(*Code);
  return {};
}

constexpr auto Table = std::to_array<OptionInfo>({
    {"platform", "LIST", "Platforms to behave as, one run each (limited)",
     setPlatforms},
    {"backing", "KIND", "auto, twin, mapped or native (auto)", setBacking},
    {"rules", "LIST", "Rules to add, or with '-' to drop; '*' is a wildcard",
     setRules},
    {"strict", "", "Trust only the syncs that CUDA documents",
     setSwitch<&Options::Strict>},
    {"gpu-memory", "SIZE", "Behave as a device of this size, such as 8G",
     setGpuMemory},
    {"suppressions", "FILE", "Findings to ignore, as lines of RULE:PATTERN",
     setText<&Options::Suppressions>},
    {"gen-suppressions", "FILE",
     "Add an entry for each finding; FILE is optional",
     setText<&Options::GenSuppressions>, "/dev/stderr"},
    {"report", "FILE", "Also write the findings here",
     setText<&Options::Report>},
    {"format", "KIND", "json, sarif or html (by the report's name)", setFormat},
    {"log-path", "FILE", "Print to FILE.PID instead of standard error",
     setText<&Options::LogPath>},
    {"error-exitcode", "N", "The exit status after a finding (66)",
     setExitCode},
    {"halt-on-error", "", "Stop at the first error (on, except with mapped)",
     setSwitch<&Options::HaltOnError>},
    {"abort-on-error", "", "Stop with SIGABRT, for a debugger or a core dump",
     setSwitch<&Options::AbortOnError>},
    {"fail-on-incomplete", "", "Exit 2 if anything was left unchecked",
     setSwitch<&Options::FailOnIncomplete>},
    {"symbolize", "", "Look up functions and lines (on)",
     setSwitch<&Options::Symbolize>},
    {"symbolizer", "PROGRAM",
     "Look them up with this, which behaves as addr2line",
     setText<&Options::Symbolizer>},
    {"color", "", "Colour the text (on for a terminal)",
     setSwitch<&Options::Color>},
    {"verbose", "", "Name the platform, device and backing at the start",
     setSwitch<&Options::Verbose>},
    {"profile", "", "Print a model of the page migration at exit",
     setSwitch<&Options::Profile>},
    {"profile-json", "FILE", "Write the profile as JSON; %p is the process id",
     setText<&Options::ProfileJson>},
    {"timeline", "FILE", "Write the profile as a Perfetto trace; likewise",
     setText<&Options::Timeline>},
    {"open-at-sync", "", "Open all memory at each sync; slow, but cures EFAULT",
     setSwitch<&Options::OpenAtSync>},
    {"allow-managed-variables", "",
     "Let the driver allocate __managed__ variables, unchecked",
     setSwitch<&Options::AllowManagedVariables>},
});

std::string contradiction(const Options &O) {
  if (O.HaltOnError == false && O.Backing == BackingKind::Native)
    return "the native backing cannot go on after an error, so halt-on-error=0 "
           "needs another";
  if (O.Format && O.Report.empty())
    return "format applies to the report, so it needs report=FILE";
  if (!O.profiles())
    return {};
  const std::vector<Platform> Chosen = O.platforms();
  if (Chosen.size() > 1 || !Chosen[0].Migrates)
    return "a profile needs one platform that pages on demand: managed or full";
  return {};
}

} // namespace

const char *backingName(BackingKind Kind) {
  return BackingNames[static_cast<std::size_t>(Kind)];
}

std::set<Rule> defaultRules() {
  std::set<Rule> Rules;
  for (const RuleInfo &Info : allRules())
    if (Info.OnByDefault)
      Rules.insert(Info.Id);
  return Rules;
}

std::vector<Platform> Options::platforms() const {
  std::vector<Platform> Distinct;
  for (const Platform &P : Platforms)
    if (std::ranges::find(Distinct, P.Name, &Platform::Name) == Distinct.end())
      Distinct.push_back(P);
  if (Distinct.empty())
    Distinct.push_back(profiles() ? platformOfDevice(true, false)
                                  : defaultPlatform());
  return Distinct;
}

std::span<const OptionInfo> allOptions() { return Table; }

std::string applySettings(std::span<const Setting> Settings, Options &Out) {
  for (const auto &[Option, Value] : Settings)
    if (const std::string Wanted = Option->Set(Out, Value); !Wanted.empty())
      return "bad value " + quote(Value) + " for " + std::string(Option->Name) +
             ": expected " + Wanted;
  return contradiction(Out);
}

} // namespace umguard
