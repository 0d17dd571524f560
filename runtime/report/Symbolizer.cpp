#include "runtime/report/Symbolizer.h"

#include "runtime/report/LineTable.h"
#include "runtime/support/Elf.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <array>
#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>

namespace umguard {
namespace {

constexpr std::size_t AddressesPerRun = 2000;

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
  StartingOwnTool = true;
  const int Error = posix_spawn(&Child, Arguments[0], &Actions, nullptr,
                                Arguments.data(), Environment.data());
  StartingOwnTool = false;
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

/// Each holds one frame with only a module and an offset, and then its calls.
using Unresolved = std::span<std::vector<Frame> *const>;

void askAddr2line(const std::string &Program, const std::string &Module,
                  Unresolved Batch) {
  std::vector<std::string> Command{Program, "-afiC", "-e", Module};
  for (const std::vector<Frame> *Frames : Batch)
    Command.push_back(formatHex(Frames->front().Offset));
  auto Answers = parseAddr2line(outputOf(std::move(Command)));
  for (std::size_t I = 0; I < std::min(Batch.size(), Answers.size()); ++I) {
    for (Frame &Named : Answers[I]) {
      Named.Module = Module;
      Named.Offset = Batch[I]->front().Offset;
    }
    if (!Answers[I].empty())
      *Batch[I] = std::move(Answers[I]);
  }
}

void correctAddr2line(const std::string &Module, Unresolved All) {
  const ElfFile Binary(Module);
  std::map<Address, std::string> Files;
  for (std::vector<Frame> *Frames : All) {
    Frame &Innermost = Frames->front();
    // Without lines it names the nearest symbol, however far away.
    if (Innermost.Loc.Line)
      Files.try_emplace(Innermost.Offset, Innermost.Loc.File);
    else
      Innermost.Function =
          demangle(std::string(Binary.functionAt(Innermost.Offset)).c_str());
  }
  if (Files.empty())
    return;
  auto Section = [&](const char *Name) {
    return Binary.section(Name).value_or("");
  };
  findImpliedFiles({Section(".debug_line"), Section(".debug_line_str"),
                    Section(".debug_str")},
                   Files);
  for (std::vector<Frame> *Frames : All)
    if (Frame &Innermost = Frames->front(); Innermost.Loc.Line)
      Innermost.Loc.File = Files[Innermost.Offset];
}

} // namespace

Frame locateInModule(Address At) {
  Frame Found;
  Found.Offset = At;
  dl_iterate_phdr(
      [](dl_phdr_info *Module, std::size_t, void *Out) {
        Frame &Found = *static_cast<Frame *>(Out);
        const Address Offset = Found.Offset - Module->dlpi_addr;
        for (const auto &Segment :
             std::span(Module->dlpi_phdr, Module->dlpi_phnum)) {
          if (Segment.p_type != PT_LOAD ||
              !Range::sized(Segment.p_vaddr, Segment.p_memsz).contains(Offset))
            continue;
          Found.Offset = Offset;
          Found.Module = *Module->dlpi_name ? Module->dlpi_name
                                            : linkTarget("/proc/self/exe");
          return 1;
        }
        return 0;
      },
      &Found);
  return Found;
}

std::vector<std::vector<Frame>> parseAddr2line(std::string_view Output) {
  std::vector<std::vector<Frame>> Addresses;
  const std::vector<std::string_view> Lines = split(Output, '\n');
  for (std::size_t I = 0; I + 1 < Lines.size(); ++I) {
    if (Lines[I].starts_with("0x")) {
      Addresses.emplace_back();
    } else if (!Addresses.empty()) {
      Frame &New = Addresses.back().emplace_back();
      New.Function = Lines[I] == "??" ? "" : Lines[I];
      New.Loc = parseLocation(Lines[++I]);
    }
  }
  return Addresses;
}

std::string Symbolizer::locate(const std::string &Wanted) {
  if (!Wanted.empty()) {
    const std::string Path = findProgram(Wanted);
    return access(Path.c_str(), X_OK) == 0 ? Path : "";
  }
  for (const char *Name : {"addr2line", "llvm-addr2line", "/usr/bin/addr2line"})
    if (std::string Path = locate(Name); !Path.empty())
      return Path;
  return {};
}

void Symbolizer::prepare(std::span<const StackRef> Stacks) {
  std::map<std::string, std::vector<std::vector<Frame> *>> ByModule;
  for (const StackRef Calls : Stacks)
    for (const Address At : *Calls) {
      std::vector<Frame> &Frames = Known[At];
      if (!Frames.empty())
        continue;
      Frame Bare = locateInModule(At);
      if (baseName(Bare.Module).starts_with("libumguard_rt"))
        continue;
      if (!Program.empty() && !Bare.Module.empty())
        ByModule[Bare.Module].push_back(&Frames);
      Frames.push_back(std::move(Bare));
    }

  for (const auto &[Module, All] : ByModule) {
    for (Unresolved Left(All); !Left.empty();) {
      const auto Batch = Left.first(std::min(Left.size(), AddressesPerRun));
      Left = Left.subspan(Batch.size());
      askAddr2line(Program, Module, Batch);
    }
    correctAddr2line(Module, All);
  }
}

std::vector<Frame> Symbolizer::frames(StackRef Calls) {
  prepare({&Calls, 1});
  std::vector<Frame> Frames;
  for (const Address At : *Calls)
    for (const Frame &Next : Known[At]) {
      Frames.push_back(Next);
      if (Next.Function == "main")
        return Frames;
    }
  return Frames;
}

} // namespace umguard
