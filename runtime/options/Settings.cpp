// The syntax of `UMGUARD_OPTIONS`.

#include "runtime/options/Options.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <numeric>

namespace umguard {
namespace {

constexpr std::string_view Separators = ":, \t\r\n";

bool isSeparator(char C) { return Separators.find(C) != Separators.npos; }

std::string replaced(std::string_view Name, char Old, char New) {
  std::string Result(Name);
  std::ranges::replace(Result, Old, New);
  return Result;
}

std::size_t editDistance(std::string_view A, std::string_view B) {
  std::vector<std::size_t> Row(B.size() + 1);
  std::iota(Row.begin(), Row.end(), 0);
  for (const char C : A) {
    std::size_t Diagonal = Row[0]++;
    for (std::size_t J = 1; J <= B.size(); ++J) {
      const std::size_t Replaced = Diagonal + (C != B[J - 1]);
      Diagonal = Row[J];
      Row[J] = std::min({Replaced, Row[J] + 1, Row[J - 1] + 1});
    }
  }
  return Row.back();
}

/// Up to the next separator or `=`.
std::string_view firstWord(std::string_view Text) {
  const auto End = std::ranges::find_if(
      Text, [](char C) { return C == '=' || isSeparator(C); });
  return {Text.begin(), End};
}

/// Whether `Text` starts with a comma and one more item of a list.
bool continuesList(std::string_view Text) {
  if (!Text.starts_with(','))
    return false;
  const std::string_view Word = firstWord(Text.substr(1));
  return !Word.empty() && !Text.substr(1 + Word.size()).starts_with('=') &&
         !findOption(Word);
}

/// Removes a value from the front of `Text`. Nothing if a quote is left open.
std::optional<std::string> takeValue(std::string_view &Text, bool IsList) {
  std::string Value;
  while (!Text.empty() &&
         (!isSeparator(Text[0]) || (IsList && continuesList(Text)))) {
    if (Text[0] != '\'' && Text[0] != '"') {
      Value += Text[0];
      Text.remove_prefix(1);
      continue;
    }
    const std::size_t Close = Text.find(Text[0], 1);
    if (Close == Text.npos)
      return std::nullopt;
    Value += Text.substr(1, Close - 1);
    Text.remove_prefix(Close + 1);
  }
  return Value;
}

} // namespace

const std::map<std::string, const OptionInfo *> &optionSpellings() {
  static const auto Spellings = [] {
    std::map<std::string, const OptionInfo *> All;
    for (const OptionInfo &Option : allOptions())
      All[std::string(Option.Name)] = All[replaced(Option.Name, '-', '_')] =
          &Option;
    All["exitcode"] = All["error-exitcode"];
    All["verbosity"] = All["verbose"];
    return All;
  }();
  return Spellings;
}

const OptionInfo *findOption(std::string_view Name) {
  const auto Found = optionSpellings().find(replaced(Name, '_', '-'));
  return Found == optionSpellings().end() ? nullptr : Found->second;
}

std::string unknownOption(std::string_view Name) {
  const std::string Given = replaced(Name.substr(0, 64), '_', '-');
  auto Distance = [&](const OptionInfo &O) {
    return editDistance(Given, O.Name);
  };
  const OptionInfo &Nearest =
      *std::ranges::min_element(allOptions(), {}, Distance);
  std::string Error = "unknown option " + quote(Name);
  if (Distance(Nearest) <= Nearest.Name.size() / 3)
    Error += "; did you mean " + quote(Nearest.Name) + "?";
  return Error;
}

std::string parseSettings(std::string_view Text, std::vector<Setting> &Out) {
  while (true) {
    while (!Text.empty() && isSeparator(Text[0]))
      Text.remove_prefix(1);
    if (Text.empty())
      return {};
    const std::string_view Key = firstWord(Text);
    const OptionInfo *Option = findOption(Key);
    if (!Option)
      return unknownOption(Key);
    Text.remove_prefix(Key.size());
    if (!Text.starts_with('=')) {
      if (Option->Implied.empty())
        return quote(Key) + " needs a value";
      Out.push_back({Option, std::string(Option->Implied)});
      continue;
    }
    Text.remove_prefix(1);
    std::optional<std::string> Value = takeValue(Text, Option->Value == "LIST");
    if (!Value)
      return "the value of " + quote(Key) + " lacks its closing quote";
    Out.push_back({Option, std::move(*Value)});
  }
}

std::string formatSettings(std::span<const Setting> Settings) {
  std::string Text;
  for (const auto &[Option, Value] : Settings) {
    Text.append(Text.empty() ? "" : ":").append(Option->Name).append("='");
    for (const char C : Value)
      Text += C == '\'' ? std::string("'\"'\"'") : std::string(1, C);
    Text += '\'';
  }
  return Text;
}

} // namespace umguard
