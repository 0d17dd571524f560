// The runtime's options. Each is declared once, and is both a flag of
// `umguard-run` and a key of `UMGUARD_OPTIONS`.

#ifndef UMGUARD_RUNTIME_OPTIONS_OPTIONS_H
#define UMGUARD_RUNTIME_OPTIONS_OPTIONS_H

#include "common/ownership/Platform.h"
#include "common/report/Rules.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace umguard {

inline constexpr const char *OptionsVariable = "UMGUARD_OPTIONS";

/// The exit status when the runtime itself cannot do its job.
inline constexpr int FailureStatus = 2;

enum class BackingKind : std::uint8_t { Auto, Twin, Mapped, Native };
enum class ReportFormat : std::uint8_t { Json, Sarif, Html };

const char *backingName(BackingKind Kind);
std::set<Rule> defaultRules();

struct Options {
  /// Empty unless given; see `platforms`.
  std::vector<Platform> Platforms;
  BackingKind Backing = BackingKind::Auto;
  std::set<Rule> Rules = defaultRules();
  bool Strict = false;
  /// 0 for the device's own size.
  std::uint64_t GpuMemory = 0;
  std::string Suppressions;

  std::string GenSuppressions;
  std::string Report;
  /// Unless given, it follows the name of `Report`.
  std::optional<ReportFormat> Format;
  std::string LogPath;
  int ErrorExitCode = 66;
  /// Unless given, it follows the backing.
  std::optional<bool> HaltOnError;
  bool AbortOnError = false;
  bool FailOnIncomplete = false;
  bool Symbolize = true;
  std::string Symbolizer;
  /// Unless given, on for a terminal.
  std::optional<bool> Color;
  bool Verbose = false;

  bool Profile = false;
  std::string ProfileJson;
  std::string Timeline;

  bool OpenAtSync = false;
  bool AllowManagedVariables = false;

  bool profiles() const {
    return Profile || !ProfileJson.empty() || !Timeline.empty();
  }

  /// Whether the user wants all findings of the run, and not just the first.
  bool goesOn() const { return !HaltOnError.value_or(GenSuppressions.empty()); }
  /// The platforms to run as: never empty, and each profile at most once.
  std::vector<Platform> platforms() const;
};

struct OptionInfo {
  /// As a flag, without the leading dashes.
  std::string_view Name;
  /// The value's name in the help. Empty for a switch.
  std::string_view Value;
  std::string_view Help;
  /// Returns what was expected instead, or nothing.
  std::string (*Set)(Options &, std::string_view);
  /// The value if none is given. Empty if one must be.
  std::string_view Implied = Value.empty() ? "1" : "";

  bool namesFile() const { return Value == "FILE"; }
};

std::span<const OptionInfo> allOptions();

/// One `key=value`. The key has its canonical spelling.
struct Setting {
  const OptionInfo *Option;
  std::string Value;

  bool operator==(const Setting &) const = default;
};

/// Every name that an option has: with `-` or with `_`, and the sanitizers'
/// name for it.
const std::map<std::string, const OptionInfo *> &optionSpellings();
const OptionInfo *findOption(std::string_view Name);
/// The error for a name that `findOption` rejects, with a suggestion.
std::string unknownOption(std::string_view Name);

// These return an error, or nothing.

/// Appends the settings in the value of `UMGUARD_OPTIONS`. Colons, commas and
/// spaces separate them; a value that holds one of those is quoted. A list
/// needs no quotes: a word without `=` after a comma continues it.
std::string parseSettings(std::string_view Text, std::vector<Setting> &Out);
/// Later settings win. Also rejects settings that contradict each other.
std::string applySettings(std::span<const Setting> Settings, Options &Out);

/// Text that `parseSettings` turns back into the same settings.
std::string formatSettings(std::span<const Setting> Settings);

} // namespace umguard

#endif
