#include "runtime/support/Outputs.h"

#include "runtime/support/Files.h"
#include "runtime/support/Range.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include <sys/stat.h>
#include <unistd.h>

namespace umguard {

static bool isNamedAsSource(std::string_view Path) {
  constexpr auto Endings =
      std::to_array<std::string_view>({".cu",
                                       ".cuh",
                                       ".maca",
                                       ".c",
                                       ".C",
                                       ".cc",
                                       ".cpp",
                                       ".cxx",
                                       ".c++",
                                       ".h",
                                       ".hh",
                                       ".hpp",
                                       ".hxx",
                                       ".inl",
                                       ".inc",
                                       ".ipp",
                                       ".tpp",
                                       ".py",
                                       ".sh",
                                       ".cmake",
                                       ".mk",
                                       "/CMakeLists.txt",
                                       "/Makefile",
                                       "/.umguard.yaml",
                                       "/compile_commands.json"});
  return std::ranges::any_of(
      Endings, [&](std::string_view Ending) { return Path.ends_with(Ending); });
}

static bool isSameFile(const struct stat &A, const struct stat &B) {
  return A.st_dev == B.st_dev && A.st_ino == B.st_ino;
}

std::optional<int> standardStreamAt(const std::string &Path) {
  struct stat Named;
  if (lstat(Path.c_str(), &Named) != 0 || !S_ISLNK(Named.st_mode) ||
      stat(Path.c_str(), &Named) != 0)
    return std::nullopt;
  for (const int Descriptor : {STDOUT_FILENO, STDERR_FILENO})
    if (struct stat Open;
        fstat(Descriptor, &Open) == 0 && isSameFile(Open, Named))
      return Descriptor;
  return std::nullopt;
}

bool isJsonOutput(std::string_view Text) {
  auto Has = [&](auto... Keys) { return (contains(Text, Keys) && ...); };
  return Text.starts_with('{') && trim(Text).ends_with("\n}") &&
         (Has(R"("findings":)", R"("incomplete":)") ||
          Has(R"("runs":)", R"("name": "umguard")") ||
          Has(R"("allocations":)", R"("launch_sites":)") ||
          Has(R"("traceEvents":)", R"("events_dropped":)"));
}

std::string objectionToOutput(const std::string &Path,
                              std::span<const std::string> Inputs,
                              bool (*IsEarlierOutput)(std::string_view)) {
  struct stat Output;
  if (stat(Path.c_str(), &Output) != 0 || !S_ISREG(Output.st_mode))
    return {};
  std::array<char, PATH_MAX> Real{};
  if (isNamedAsSource(absolutePath(Path)) ||
      (realpath(Path.c_str(), Real.data()) && isNamedAsSource(Real.data())))
    return "would overwrite the source";
  for (const std::string &Name : Inputs)
    if (struct stat Input;
        stat(Name.c_str(), &Input) == 0 && isSameFile(Input, Output))
      return "would overwrite the input";
  if (Output.st_size == 0 || standardStreamAt(Path))
    return {};
  std::string Text;
  const bool IsWhole = readFile(Path, Text, 256 * MiB).empty();
  if (Text.starts_with("\177ELF"))
    return "would overwrite the binary";
  return IsWhole && IsEarlierOutput(Text)
             ? ""
             : "would overwrite text that umguard did not write in";
}

} // namespace umguard
