// Preloaded, it hides the debug files of the system's packages. Unpacking the C
// library's takes several times as long as the rest of a small run.

#include <cerrno>
#include <cstring>

#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

extern "C" int open(const char *Path, int Flags, mode_t Mode) {
  constexpr char Hidden[] = "/usr/lib/debug/";
  if (std::strncmp(Path, Hidden, sizeof Hidden - 1) != 0)
    return static_cast<int>(syscall(SYS_openat, AT_FDCWD, Path, Flags, Mode));
  errno = ENOENT;
  return -1;
}
