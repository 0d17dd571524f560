#include "runtime/options/Suppressions.h"

#include "runtime/support/Files.h"
#include "runtime/support/Range.h"
#include "runtime/support/Text.h"

namespace umguard {

bool matchesGlob(std::string_view Glob, std::string_view Text) {
  const std::vector<std::string_view> Parts = split(Glob, '*');
  if (Parts.size() == 1)
    return Glob == Text;
  if (!Text.starts_with(Parts.front()))
    return false;
  Text.remove_prefix(Parts.front().size());
  for (std::size_t I = 1; I + 1 < Parts.size(); ++I) {
    const std::size_t At = Text.find(Parts[I]);
    if (At == Text.npos)
      return false;
    Text.remove_prefix(At + Parts[I].size());
  }
  return Text.ends_with(Parts.back());
}

bool Suppression::matches(Rule Broken, std::string_view Name) const {
  if ((Id && *Id != Broken) || Name.empty())
    return false;
  std::string Glob =
      Pattern.starts_with('^') ? Pattern.substr(1) : "*" + Pattern;
  if (Glob.ends_with('$'))
    Glob.pop_back();
  else
    Glob += '*';
  return matchesGlob(Glob, Name);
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

} // namespace umguard
