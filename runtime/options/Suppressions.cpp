#include "runtime/options/Suppressions.h"

#include "common/support/Outputs.h"
#include "runtime/support/Files.h"
#include "runtime/support/Range.h"
#include "runtime/support/Text.h"

#include <filesystem>

#include <fnmatch.h>

namespace umguard {

bool Suppression::matches(Rule Broken, std::string_view Name) const {
  if ((Id && *Id != Broken) || Name.empty())
    return false;
  std::string_view Body = Pattern;
  const bool AtStart = Body.starts_with('^');
  Body.remove_prefix(AtStart);
  const bool AtEnd = Body.ends_with('$');
  Body.remove_suffix(AtEnd);

  std::string Glob = AtStart ? "" : "*";
  for (const char C : Body) {
    // These are plain characters in names such as `operator[]`.
    if (C == '[' || C == '?' || C == '\\')
      Glob += '\\';
    Glob += C;
  }
  Glob += AtEnd ? "" : "*";
  return fnmatch(Glob.c_str(), std::string(Name).c_str(), 0) == 0;
}

static std::string parseLine(std::string_view Line, Suppression &Out) {
  if (Line.find('\0') != Line.npos)
    return "this is not UTF-8 text";
  const std::size_t Colon = Line.find(':');
  if (Colon == Line.npos)
    return "expected RULE:PATTERN, but found " + quote(Line);
  const std::string_view Name = trim(Line.substr(0, Colon));
  Out.Id = findRule(Name);
  if (!Out.Id && Name != "*")
    return "unknown rule " + quote(Name);
  Out.Pattern = trim(Line.substr(Colon + 1));
  return Out.Pattern.empty() ? "the pattern is empty" : "";
}

std::string parseSuppressions(std::string_view Text,
                              std::vector<Suppression> &Out) {
  if (constexpr std::string_view Mark = "\xEF\xBB\xBF"; Text.starts_with(Mark))
    Text.remove_prefix(Mark.size());
  unsigned Number = 0;
  for (std::string_view Line : split(Text, '\n')) {
    Suppression Entry;
    Entry.Line = ++Number;
    Line = trim(Line);
    if (Line.empty() || Line[0] == '#')
      continue;
    if (const std::string Error = parseLine(Line, Entry); !Error.empty())
      return std::to_string(Number) + ": " + Error;
    Out.push_back(std::move(Entry));
  }
  return {};
}

std::string loadSuppressions(const std::string &Path,
                             std::vector<Suppression> &Out) {
  if (Path.empty())
    return {};
  std::string Text;
  if (std::string Error = readFile(Path, Text, 16 * MiB); !Error.empty())
    return Error;
  const std::string Error = parseSuppressions(Text, Out);
  return Error.empty() ? Error : Path + ":" + Error;
}

std::string addSuppressions(const std::string &Path,
                            const std::set<std::string> &Lines) {
  std::string Old;
  std::error_code Ignored;
  if (std::filesystem::is_regular_file(Path, Ignored) &&
      !standardStreamAt(Path))
    if (std::string Error = readFile(Path, Old, 16 * MiB); !Error.empty())
      return Error;
  std::set<std::string> Missing = Lines;
  for (const std::string_view Line : split(Old, '\n'))
    Missing.erase(std::string(trim(Line)));

  const char *LineEnd = contains(Old, "\r\n") ? "\r\n" : "\n";
  std::string Added =
      Old.empty() || Old.ends_with('\n') || Missing.empty() ? "" : LineEnd;
  for (const std::string &Line : Missing)
    Added += Line + LineEnd;
  return appendToFile(Path, Added);
}

} // namespace umguard
