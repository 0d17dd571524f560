// The system calls that take paths, structs and small arrays. All their
// arguments are integers or pointers, so one signature forwards them all.

#include "runtime/interpose/Export.h"
#include "runtime/interpose/OpenBuffers.h"

#include <array>
#include <string_view>

using namespace umguard;

namespace {

using Word = Address;

/// `Uses` has a letter for each argument: `r` if the kernel reads what it
/// points to, and `w` if it writes that.
long forward(const char *Name, std::string_view Uses, std::atomic<void *> &Next,
             const std::array<Word, 6> &Arguments) {
  if (!Next)
    Next = cu::systemDlsym()(RTLD_NEXT, Name);
  if (!Next) {
    errno = ENOSYS;
    return -1;
  }
  OpenBuffers Open(Name);
  for (std::size_t Index = 0; Index < Uses.size(); ++Index)
    if (Uses[Index] != '-')
      Open.addObject(Arguments[Index], Uses[Index] == 'w');
  using Function = long (*)(Word, Word, Word, Word, Word, Word);
  return std::apply(reinterpret_cast<Function>(Next.load()), Arguments);
}

} // namespace

#define UMGUARD_TAKES(Name, Uses)                                              \
  UMGUARD_EXPORT long opening##Name(Word, Word, Word, Word, Word,              \
                                    Word) asm(#Name);                          \
  long opening##Name(Word A, Word B, Word C, Word D, Word E, Word F) {         \
    static constinit std::atomic<void *> Next = nullptr;                       \
    return forward(#Name, Uses, Next, {A, B, C, D, E, F});                     \
  }

// Files
UMGUARD_TAKES(access, "r")
UMGUARD_TAKES(chdir, "r")
UMGUARD_TAKES(creat, "r")
UMGUARD_TAKES(creat64, "r")
UMGUARD_TAKES(fstat, "-w")
UMGUARD_TAKES(fstat64, "-w")
UMGUARD_TAKES(fstatat, "-rw")
UMGUARD_TAKES(fstatat64, "-rw")
UMGUARD_TAKES(getcwd, "w")
UMGUARD_TAKES(lstat, "rw")
UMGUARD_TAKES(lstat64, "rw")
UMGUARD_TAKES(mkdir, "r")
UMGUARD_TAKES(opendir, "r")
UMGUARD_TAKES(readlink, "rw")
UMGUARD_TAKES(remove, "r")
UMGUARD_TAKES(rename, "rr")
UMGUARD_TAKES(rmdir, "r")
UMGUARD_TAKES(stat, "rw")
UMGUARD_TAKES(stat64, "rw")
UMGUARD_TAKES(statx, "-r--w")
UMGUARD_TAKES(truncate, "r")
UMGUARD_TAKES(unlink, "r")

// The same before glibc 2.33
UMGUARD_TAKES(__fxstat, "--w")
UMGUARD_TAKES(__fxstat64, "--w")
UMGUARD_TAKES(__lxstat, "-rw")
UMGUARD_TAKES(__lxstat64, "-rw")
UMGUARD_TAKES(__xstat, "-rw")
UMGUARD_TAKES(__xstat64, "-rw")

// Pipes, sockets and queues
UMGUARD_TAKES(accept, "-ww")
UMGUARD_TAKES(accept4, "-ww")
UMGUARD_TAKES(bind, "-r")
UMGUARD_TAKES(connect, "-r")
UMGUARD_TAKES(getpeername, "-ww")
UMGUARD_TAKES(getsockname, "-ww")
UMGUARD_TAKES(getsockopt, "---ww")
UMGUARD_TAKES(mq_receive, "-w-w")
UMGUARD_TAKES(mq_send, "-r")
UMGUARD_TAKES(pipe, "w")
UMGUARD_TAKES(pipe2, "w")
UMGUARD_TAKES(setsockopt, "---r")
UMGUARD_TAKES(socketpair, "---w")

// Waiting
UMGUARD_TAKES(clock_nanosleep, "--rw")
UMGUARD_TAKES(epoll_ctl, "---r")
UMGUARD_TAKES(epoll_pwait, "-w--r")
UMGUARD_TAKES(epoll_wait, "-w")
UMGUARD_TAKES(nanosleep, "rw")
UMGUARD_TAKES(poll, "w")
UMGUARD_TAKES(ppoll, "w-rr")
UMGUARD_TAKES(pselect, "-wwwrr")
UMGUARD_TAKES(select, "-wwww")
UMGUARD_TAKES(waitpid, "-w")

// The process
UMGUARD_TAKES(getentropy, "w")
UMGUARD_TAKES(getrusage, "-w")
UMGUARD_TAKES(sysinfo, "w")
UMGUARD_TAKES(uname, "w")
