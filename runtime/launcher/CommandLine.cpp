#include "runtime/launcher/CommandLine.h"

#include <getopt.h>

namespace umguard {

static std::vector<option> longOptions() {
  std::vector<option> All{{"help", no_argument, nullptr, 'h'},
                          {"version", no_argument, nullptr, 'v'}};
  for (const auto &[Name, Option] : optionSpellings())
    All.push_back(
        {Name.c_str(),
         Option->Implied.empty() ? required_argument : optional_argument,
         nullptr, 0});
  All.emplace_back();
  return All;
}

/// "report" for "--report=a.json".
static std::string_view flagName(std::string_view Word) {
  Word.remove_prefix(Word.starts_with("--") ? 2 : 1);
  return Word.substr(0, Word.find('='));
}

std::string parseCommandLine(std::span<const char *const> Words,
                             CommandLine &Out) {
  const std::vector<option> Known = longOptions();
  optind = opterr = 0;
  for (int Next = 1;; Next = optind) {
    const int Kind = getopt_long_only(static_cast<int>(Words.size()),
                                      const_cast<char *const *>(Words.data()),
                                      "+:h", Known.data(), nullptr);
    if (Kind == -1)
      break;
    if (Kind == 'h' || Kind == 'v') {
      (Kind == 'h' ? Out.Help : Out.Version) = true;
      return {};
    }
    // An abbreviation is refused, since a new option would change its meaning.
    const std::string_view Name = flagName(Words[Next]);
    const OptionInfo *Option = findOption(Name);
    if (!Option || Kind == '?')
      return unknownOption(Name);
    if (Kind == ':' || Words[optind - 1] == std::string_view("--"))
      return "--" + std::string(Name) + " needs a value";
    Out.Settings.push_back(
        {Option, std::string(optarg ? optarg : Option->Implied)});
  }
  Out.Program.assign(Words.begin() + optind, Words.end());
  return Out.Program.empty() ? "no program to run; see --help" : "";
}

std::string helpText() {
  constexpr std::size_t Column = 24;
  std::string Text = R"(Usage: umguard-run [OPTIONS] -- PROGRAM [ARGS...]

Runs an unmodified CUDA program under the managed-memory rules of another
platform, by default those of Jetson, WSL and Windows.

Options:
)";
  for (const OptionInfo &Option : allOptions()) {
    std::string Flag = "  --" + std::string(Option.Name);
    if (!Option.Value.empty())
      Flag.append("=").append(Option.Value);
    Text += Flag.size() < Column ? Flag + std::string(Column - Flag.size(), ' ')
                                 : Flag + "\n" + std::string(Column, ' ');
    Text.append(Option.Help).append("\n");
  }
  return Text + R"(
A switch also takes =0 or =1. UMGUARD_OPTIONS holds the same options, as in
'platform=wsl:halt_on_error=0'; flags win.

Exit status: 66 after a finding, 2 if the runtime failed, else the program's.

Examples:
  umguard-run -- ./app input.dat
  umguard-run --halt-on-error=0 --report=findings.sarif -- ctest
  umguard-run --platform=managed --profile --timeline=trace.json -- ./app
)";
}

} // namespace umguard
