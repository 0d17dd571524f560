// The C library's ways to start a program. Each keeps the runtime in the child,
// whatever the program has done to the environment.

#include "runtime/interpose/Export.h"
#include "runtime/options/Options.h"
#include "runtime/report/Journal.h"
#include "runtime/stacks/Addr2line.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <alloca.h>
#include <spawn.h>
#include <unistd.h>

using namespace umguard;

namespace {

constexpr std::array Inherited{"LD_PRELOAD", OptionsVariable, JournalVariable};
/// Each of `Inherited` as "NAME=value", as this process got it, or null.
constinit std::array<char *, Inherited.size()> Entries{};
/// This library's path, as `LD_PRELOAD` has it.
constinit const char *OwnPath = nullptr;

bool defines(const char *Entry, std::string_view Name) {
  const std::string_view Text = Entry;
  return Text.starts_with(Name) && Text.substr(Name.size()).starts_with('=');
}

/// Calls `Start` with an environment in which the runtime is loaded as it is
/// here, whatever the program has removed. It may run after `vfork`, so it
/// allocates on the stack alone.
template <typename Fn> int withRuntimeKept(char *const *Given, Fn Start) {
  std::size_t Count = 0;
  while (Given && Given[Count])
    ++Count;
  if (!Entries[0] || StartingSymbolizer)
    return Start(Given);
  auto **Kept = static_cast<char **>(
      alloca((Count + Entries.size() + 1) * sizeof(char *)));
  char **End = std::copy_n(Given, Count, Kept);
  for (std::size_t I = 0; I < Entries.size(); ++I) {
    char **Found = std::find_if(
        Kept, End, [&](const char *E) { return defines(E, Inherited[I]); });
    if (Found == End && Entries[I]) {
      *End++ = Entries[I];
    } else if (I == 0 && !contains(*Found, "libumguard_rt")) {
      auto *Longer = static_cast<char *>(
          alloca(std::strlen(*Found) + std::strlen(OwnPath) + 2));
      std::strcpy(stpcpy(stpcpy(Longer, *Found), ":"), OwnPath);
      *Found = Longer;
    }
  }
  *End = nullptr;
  return Start(Kept);
}

/// Calls `Start` with the arguments of an `execl`, which end with a null. Its
/// second parameter is what follows that null.
template <typename Fn>
int withArgumentList(const char *First, std::va_list Rest, Fn Start) {
  std::va_list Counting;
  va_copy(Counting, Rest);
  std::size_t Count = 1;
  for (const char *Next = First; Next; Next = va_arg(Counting, const char *))
    ++Count;
  va_end(Counting);
  auto **Arguments = static_cast<char **>(alloca(Count * sizeof(char *)));
  Arguments[0] = const_cast<char *>(First);
  for (std::size_t I = 1; I < Count; ++I)
    Arguments[I] = va_arg(Rest, char *);
  return Start(Arguments, va_arg(Rest, char **));
}

std::string quoteForShell(std::string_view Text) {
  std::string Quoted = "'";
  for (const char C : Text)
    Quoted += C == '\'' ? R"('\'')" : std::string(1, C);
  return Quoted + "'";
}

/// `system` and `popen` pass `environ` on by themselves. So their shell is told
/// to restore what the program has removed, and to start anew.
std::string keepingRuntime(const char *Command) {
  std::string Exports;
  withRuntimeKept(environ, [&](char *const *Kept) {
    for (; Kept && *Kept; ++Kept)
      for (const char *Name : Inherited)
        if (defines(*Kept, Name) &&
            std::getenv(Name) != *Kept + std::strlen(Name) + 1)
          Exports += "export " + quoteForShell(*Kept) + "; ";
    return 0;
  });
  return Exports.empty()
             ? Command
             : Exports + "exec /bin/sh -c " + quoteForShell(Command) + " sh";
}

__attribute__((constructor)) void rememberEnvironment() {
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    for (std::size_t I = 0; I < Inherited.size(); ++I)
      if (defines(*Entry, Inherited[I]))
        Entries[I] = strdup(*Entry);
  Dl_info Self{};
  dladdr(&OwnPath, &Self);
  OwnPath = Self.dli_fname;
}

} // namespace

UMGUARD_EXPORT int execve(const char *Path, char *const *Arguments,
                          char *const *Environment) noexcept {
  return withRuntimeKept(Environment, [&](char *const *Kept) {
    return UMGUARD_NEXT(execve)(Path, Arguments, Kept);
  });
}

UMGUARD_EXPORT int execvpe(const char *Name, char *const *Arguments,
                           char *const *Environment) noexcept {
  return withRuntimeKept(Environment, [&](char *const *Kept) {
    return UMGUARD_NEXT(execvpe)(Name, Arguments, Kept);
  });
}

UMGUARD_EXPORT int execv(const char *Path, char *const *Arguments) noexcept {
  return execve(Path, Arguments, environ);
}

UMGUARD_EXPORT int execvp(const char *Name, char *const *Arguments) noexcept {
  return execvpe(Name, Arguments, environ);
}

UMGUARD_EXPORT int fexecve(int File, char *const *Arguments,
                           char *const *Environment) noexcept {
  return withRuntimeKept(Environment, [&](char *const *Kept) {
    return UMGUARD_NEXT(fexecve)(File, Arguments, Kept);
  });
}

#define UMGUARD_LISTING(Name, Call)                                            \
  UMGUARD_EXPORT int Name(const char *Path, const char *First, ...) noexcept { \
    std::va_list Rest;                                                         \
    va_start(Rest, First);                                                     \
    const int Status = withArgumentList(                                       \
        First, Rest,                                                           \
        [&](char **Arguments, [[maybe_unused]] char **Environment) {           \
          return Call;                                                         \
        });                                                                    \
    va_end(Rest);                                                              \
    return Status;                                                             \
  }

UMGUARD_LISTING(execl, execv(Path, Arguments))
UMGUARD_LISTING(execlp, execvp(Path, Arguments))
UMGUARD_LISTING(execle, execve(Path, Arguments, Environment))

#define UMGUARD_SPAWNING(Name)                                                 \
  UMGUARD_EXPORT int Name(pid_t *Child, const char *Path,                      \
                          const posix_spawn_file_actions_t *Actions,           \
                          const posix_spawnattr_t *Attributes,                 \
                          char *const *Arguments, char *const *Environment) {  \
    return withRuntimeKept(Environment, [&](char *const *Kept) {               \
      return UMGUARD_NEXT(Name)(Child, Path, Actions, Attributes, Arguments,   \
                                Kept);                                         \
    });                                                                        \
  }

UMGUARD_SPAWNING(posix_spawn)
UMGUARD_SPAWNING(posix_spawnp)

UMGUARD_EXPORT int system(const char *Command) {
  return UMGUARD_NEXT(system)(Command ? keepingRuntime(Command).c_str()
                                      : nullptr);
}

UMGUARD_EXPORT FILE *popen(const char *Command, const char *Mode) {
  return UMGUARD_NEXT(popen)(keepingRuntime(Command).c_str(), Mode);
}
