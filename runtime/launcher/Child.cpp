#include "runtime/launcher/Child.h"

#include "runtime/support/Files.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace umguard {
namespace {

/// Replaces the forked process, or sends `errno` to `Failures`.
[[noreturn]] void execute(const std::string &Path,
                          std::vector<std::string> &Arguments, int Failures) {
  // A killed launcher must not leave the program holding the GPU.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::vector<char *> Pointers;
  for (std::string &Argument : Arguments)
    Pointers.push_back(Argument.data());
  Pointers.push_back(nullptr);
  execvp(Path.c_str(), Pointers.data());
  writeAll(Failures, std::strerror(errno));
  _exit(127);
}

/// The signals in `Awaited` must be blocked.
int waitFor(pid_t Child, const sigset_t &Awaited) {
  int Status = 0;
  while (waitpid(Child, &Status, WNOHANG) == 0) {
    siginfo_t Info;
    const int Signal = sigwaitinfo(&Awaited, &Info);
    // What the terminal sends has reached the program already.
    if (Signal > 0 && Signal != SIGCHLD && Info.si_code != SI_KERNEL)
      kill(Child, Signal);
  }
  return Status;
}

} // namespace

Ending runToEnd(const std::string &Path, std::vector<std::string> Arguments) {
  sigset_t Awaited, Before;
  sigemptyset(&Awaited);
  for (const int Signal :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&Awaited, Signal);
  // While SIGCHLD is ignored, a child leaves no status.
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &Awaited, &Before);

  std::array<int, 2> Pipe{-1, -1};
  const pid_t Child = pipe2(Pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (Child == 0) {
    sigprocmask(SIG_SETMASK, &Before, nullptr);
    execute(Path, Arguments, Pipe[1]);
  }
  Ending End;
  End.Error = Child < 0 ? std::strerror(errno) : "";
  close(Pipe[1]);
  const OwnedFile Failures(Pipe[0]);
  readAll(Failures.get(), End.Error, 1024);
  if (Child > 0) {
    const int Status = waitFor(Child, Awaited);
    End.Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
    End.Status = End.Signal ? 128 + End.Signal : WEXITSTATUS(Status);
  }
  sigprocmask(SIG_SETMASK, &Before, nullptr);
  return End;
}

void repeatSignal(int Signal) {
  // The launcher's core file must not replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

} // namespace umguard
