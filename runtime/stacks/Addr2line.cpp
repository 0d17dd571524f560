#include "runtime/stacks/Addr2line.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <array>
#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

namespace umguard {
namespace {

std::string outputOf(std::vector<std::string> Command) {
  std::vector<char *> Arguments;
  for (std::string &Argument : Command)
    Arguments.push_back(Argument.data());
  Arguments.push_back(nullptr);
  std::array<int, 2> Pipe;
  if (pipe2(Pipe.data(), O_CLOEXEC) != 0)
    return {};
  const OwnedFile Reader(Pipe[0]);

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Pipe[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&Actions, STDERR_FILENO, "/dev/null",
                                   O_WRONLY, 0);
  pid_t Child = 0;
  std::array<char *, 1> Environment{};
  StartingSymbolizer = true;
  const int Error = posix_spawn(&Child, Arguments[0], &Actions, nullptr,
                                Arguments.data(), Environment.data());
  StartingSymbolizer = false;
  posix_spawn_file_actions_destroy(&Actions);
  close(Pipe[1]);

  std::string Output;
  readAll(Reader.get(), Output, GiB);
  while (!Error && waitpid(Child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return Output;
}

Location parseLocation(std::string_view Text) {
  Text = Text.substr(0, Text.find(" (discriminator"));
  const std::size_t Colon = Text.rfind(':');
  const std::uint64_t Line = parseNumber(Text.substr(Colon + 1)).value_or(0);
  if (Colon == Text.npos || Line == 0 || Text.starts_with("??"))
    return {};
  return {std::filesystem::path(Text.substr(0, Colon)).lexically_normal(),
          static_cast<unsigned>(Line)};
}

} // namespace

std::vector<Frame> parseAddr2line(std::string_view Output) {
  std::vector<Frame> Frames;
  const std::vector<std::string_view> Lines = split(Output, '\n');
  // The address comes first, and then two lines for each function.
  for (std::size_t I = 1; I + 1 < Lines.size(); I += 2) {
    Frame &New = Frames.emplace_back();
    New.Function = Lines[I] == "??" ? "" : Lines[I];
    New.Loc = parseLocation(Lines[I + 1]);
  }
  return Frames;
}

std::vector<Frame> askAddr2line(const std::string &Program,
                                const Frame &Place) {
  return parseAddr2line(outputOf(
      {Program, "-afiC", "-e", Place.Module, formatHex(Place.Offset)}));
}

} // namespace umguard
