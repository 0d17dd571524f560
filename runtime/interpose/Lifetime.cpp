// The C library's ways to free memory, to start programs and to end this one.

#include "runtime/core/Process.h"
#include "runtime/interpose/Export.h"
#include "runtime/interpose/Signals.h"
#include "runtime/stacks/Addr2line.h"
#include "runtime/support/Text.h"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <alloca.h>
#include <spawn.h>

using namespace umguard;

namespace {

constinit std::atomic<decltype(&::free)> NextFree = nullptr;
constinit std::atomic<decltype(&::realloc)> NextRealloc = nullptr;

/// Both are looked up at the first chance: `dlerror` calls them, and does not
/// survive a `dlsym` meanwhile. False in a call that the look-up itself makes.
bool findAllocator() {
  static constinit thread_local bool LookingUp = false;
  if (NextFree || LookingUp)
    return NextFree;
  LookingUp = true;
  NextRealloc = UMGUARD_NEXT(realloc);
  NextFree = UMGUARD_NEXT(free);
  LookingUp = false;
  return true;
}

bool isMismatchedFree(void *Pointer, const char *Function) {
  Runtime *R = mayBeManaged(addressOf(Pointer)) ? activeRuntime() : nullptr;
  return R && !RuntimeLock::heldByThisThread() &&
         R->allocator().rejectForeignFree(addressOf(Pointer), Function);
}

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

void onExit(int Status, void *) {
  checkHooksWereReached();
  const int Final = finishProcess(Status & 0xFF);
  if (Final == (Status & 0xFF))
    return;
  std::fflush(nullptr);
  UMGUARD_NEXT(_exit)(Final);
}

/// Registered this early, `onExit` runs after every destructor.
__attribute__((constructor)) void onLoad() {
  findAllocator();
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    for (std::size_t I = 0; I < Inherited.size(); ++I)
      if (defines(*Entry, Inherited[I]))
        Entries[I] = strdup(*Entry);
  Dl_info Self{};
  dladdr(&OwnPath, &Self);
  OwnPath = Self.dli_fname;
  unblockOwnSignals();
  processReporter();
  on_exit(onExit, nullptr);
}

} // namespace

UMGUARD_EXPORT void free(void *Pointer) noexcept {
  if (Pointer && findAllocator() &&
      !isMismatchedFree(Pointer, "free or operator delete"))
    NextFree.load()(Pointer);
}

UMGUARD_EXPORT void *realloc(void *Pointer, std::size_t Bytes) noexcept {
  return findAllocator() && !isMismatchedFree(Pointer, "realloc")
             ? NextRealloc.load()(Pointer, Bytes)
             : nullptr;
}

UMGUARD_EXPORT void _exit(int Status) {
  UMGUARD_NEXT(_exit)(finishProcess(Status & 0xFF));
  __builtin_unreachable();
}

UMGUARD_EXPORT void _Exit(int Status) noexcept { _exit(Status); }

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
