#include "tool/commands/Settings.h"

#include "passes/text/SourceText.h"
#include "tool/config/ConfigFile.h"
#include "tool/support/Paths.h"

#include <functional>

using namespace llvm;

namespace umguard::tool {
namespace {

constexpr std::uint64_t MaxConfigBytes = 1 << 20;

/// Looks above the sources, the working directory and the build, in that order.
/// Empty if there is no file.
std::string findConfigFile(const Arguments &Args) {
  if (const std::string Named = Args.value(OPT_config); !Named.empty())
    return Named == "none" ? "" : absolutePath(Named);

  std::vector<std::string> Operands;
  for (const std::string &Operand : Args.Operands)
    Operands.push_back(absolutePath(Operand));
  std::vector<std::string> Starts;
  if (!Operands.empty())
    Starts.push_back(commonAncestor(Operands));
  Starts.push_back(workingDirectory());
  if (Args.has(OPT_database))
    Starts.push_back(absolutePath(Args.value(OPT_database)));
  for (const std::string &Start : Starts)
    if (const std::string Directory = findUpwards(Start, {ConfigFileName});
        !Directory.empty())
      return absolutePath(ConfigFileName, Directory);
  return "";
}

Error applyOptions(const Arguments &Args, Config &Settings) {
  Settings.Strict |= Args.has(OPT_strict);
  for (const std::string &Pattern : Args.values(OPT_exclude))
    Settings.Exclude.push_back({Pattern, workingDirectory()});
  for (const auto &[Id, Set] :
       {std::pair(OPT_platform, &Config::setPlatforms),
        std::pair(OPT_checks, &Config::amendRules),
        std::pair(OPT_gpu_memory, &Config::setGpuMemory),
        std::pair(OPT_budget, &Config::setBudget),
        std::pair(OPT_time_limit, &Config::setTimeLimit)})
    if (Error E = Args.read(Id, std::bind_front(Set, &Settings)))
      return E;
  return Error::success();
}

} // namespace

Expected<Config> loadSettings(const Arguments &Args) {
  Config Settings;
  if (const std::string Path = findConfigFile(Args); !Path.empty()) {
    Expected<SourceText> Source = readText(Path, MaxConfigBytes);
    if (!Source)
      return Source.takeError();
    if (Error E =
            parseConfig(utf8OrLatin1(Source->Text), Path).moveInto(Settings))
      return E;
  }
  if (Error E = applyOptions(Args, Settings))
    return E;
  return Settings;
}

} // namespace umguard::tool
