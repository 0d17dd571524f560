#include "runtime/launcher/CommandLine.h"

namespace umguard {

std::string parseCommandLine(std::span<const char *const> Arguments,
                             CommandLine &Out) {
  auto Next = Arguments.begin();
  while (Next != Arguments.end() && **Next == '-') {
    std::string_view Flag = *Next++;
    if (Flag == "--")
      break;
    Flag.remove_prefix(Flag.starts_with("--") ? 2 : 1);
    if (Flag == "help" || Flag == "h" || Flag == "version") {
      (Flag == "version" ? Out.Version : Out.Help) = true;
      return {};
    }
    const std::string_view Name = Flag.substr(0, Flag.find('='));
    const OptionInfo *Option = findOption(Name);
    if (!Option)
      return unknownOption(Name);
    if (Name.size() < Flag.size())
      Out.Settings.push_back(
          {Option, std::string(Flag.substr(Name.size() + 1))});
    else if (Option->Value.empty())
      Out.Settings.push_back({Option, "1"});
    else if (Next != Arguments.end() && *Next != std::string_view("--"))
      Out.Settings.push_back({Option, *Next++});
    else
      return "--" + std::string(Name) + " needs a value";
  }
  Out.Program.assign(Next, Arguments.end());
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
  umguard-run --backing=mapped --report=findings.sarif -- ctest
  umguard-run --platform=managed --profile --timeline=trace.json -- ./app
)";
}

} // namespace umguard
