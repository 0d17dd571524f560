#include "common/support/Outputs.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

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

bool isOwnDocument(std::string_view Text) {
  auto Has = [&](auto... Keys) {
    return ((Text.find(Keys) != Text.npos) && ...);
  };
  Text = Text.substr(0, Text.find_last_not_of("\r\n") + 1);
  if (Text.starts_with("<!DOCTYPE html>"))
    return Text.ends_with("</html>") &&
           Has(R"(<meta name="generator" content="umguard">)");
  return Text.starts_with('{') && Text.ends_with("\n}") &&
         (Has(R"("findings":)", R"("incomplete":)") ||
          Has(R"("runs":)", R"("name": "umguard")") ||
          Has(R"("allocations":)", R"("launch_sites":)") ||
          Has(R"("traceEvents":)", R"("events_dropped":)"));
}

std::string objectionToOutput(const std::string &Path,
                              std::span<const std::string> Inputs,
                              bool (*IsEarlierOutput)(std::string_view)) {
  namespace fs = std::filesystem;
  std::error_code Ignored;
  if (!fs::is_regular_file(Path, Ignored))
    return {};
  if (isNamedAsSource(fs::absolute(Path, Ignored).native()) ||
      isNamedAsSource(fs::canonical(Path, Ignored).native()))
    return "would overwrite the source";
  for (const std::string &Input : Inputs)
    if (fs::equivalent(Input, Path, Ignored))
      return "would overwrite the input";
  const std::uintmax_t Bytes = fs::file_size(Path, Ignored);
  if (Bytes == 0 || standardStreamAt(Path))
    return {};
  constexpr std::uintmax_t LargestOutput = 256 << 20;
  std::string Text(std::min(Bytes, LargestOutput), '\0');
  std::ifstream(Path).read(Text.data(), std::ssize(Text));
  if (Text.starts_with("\177ELF"))
    return "would overwrite the binary";
  return Text.size() == Bytes && IsEarlierOutput(Text)
             ? ""
             : "would overwrite text that umguard did not write in";
}

} // namespace umguard
