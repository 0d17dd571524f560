// What must hold for any input of the runtime's parsers. The seeded tests and
// the fuzzers share these. Each returns the property that failed, or nothing.

#ifndef UMGUARD_TEST_UNIT_RUNTIME_PARSERPROPERTIES_H
#define UMGUARD_TEST_UNIT_RUNTIME_PARSERPROPERTIES_H

#include "runtime/options/Options.h"
#include "runtime/options/Suppressions.h"

#include <algorithm>

namespace umguard {

inline bool isOneShortLine(std::string_view Error) {
  return Error.size() < 1000 && Error.find_first_of("\r\n") == Error.npos;
}

inline std::string brokenOptionsProperty(std::string_view Text) {
  std::vector<Setting> Settings, Again;
  if (!isOneShortLine(parseSettings(Text, Settings)))
    return "a syntax error is one short line";
  if (!parseSettings(formatSettings(Settings), Again).empty() ||
      Again != Settings)
    return "settings survive the way to a child process";
  Options Opts;
  if (!isOneShortLine(applySettings(Settings, Opts)))
    return "a bad value gives one short line";
  if (Opts.platforms().empty() || Opts.ErrorExitCode > 255)
    return "the options stay usable";
  return {};
}

inline std::string brokenSuppressionsProperty(std::string_view Text) {
  std::vector<Suppression> Entries, FromCrlf;
  const std::string Error = parseSuppressions(Text, Entries);
  if (!isOneShortLine(Error))
    return "an error is one short line";

  std::string Crlf;
  for (const char C : Text)
    Crlf += C == '\n' ? std::string("\r\n") : std::string(1, C);
  auto Same = [](const Suppression &A, const Suppression &B) {
    return A.Id == B.Id && A.Pattern == B.Pattern && A.Line == B.Line;
  };
  if (parseSuppressions(Crlf, FromCrlf) != Error ||
      !std::ranges::equal(Entries, FromCrlf, Same))
    return "line ends make no difference";

  for (const Suppression &Entry : Entries) {
    const bool Anchored =
        Entry.Pattern.starts_with('^') || Entry.Pattern.ends_with('$');
    if (!Anchored && !Entry.matches(Entry.Id.value_or(Rule::UseAfterFree),
                                    "<" + Entry.Pattern + ">"))
      return "a pattern matches a name that holds it";
  }
  return {};
}

} // namespace umguard

#endif
