// The system calls that move a stated number of bytes, or open a file.

#include "runtime/interpose/Export.h"
#include "runtime/interpose/OpenBuffers.h"

#include <cstdarg>
#include <cstdio>

#include <fcntl.h>
#include <sys/ioctl.h>

using namespace umguard;

namespace {

/// The mode that follows these flags of `open`, if any.
mode_t modeOf(int Flags, std::va_list Rest) {
  const bool Creates = (Flags & O_CREAT) || (Flags & O_TMPFILE) == O_TMPFILE;
  return Creates ? va_arg(Rest, mode_t) : 0;
}

/// Programs test whether functions such as `getrandom` exist, and find ours
/// even where the C library is too old to have its own.
template <typename Result, typename... Parameters>
Result callOrRefuse(Result (*Next)(Parameters...), auto... Arguments) {
  if constexpr (std::is_same_v<Result, ssize_t>)
    if (!Next) {
      errno = ENOSYS;
      return -1;
    }
  return Next(Arguments...);
}

using Size = std::size_t;
using Timeout =
    std::conditional_t<__GLIBC_PREREQ(2, 21), timespec, const timespec>;

} // namespace

#define UMGUARD_UNWRAP(...) __VA_ARGS__

/// `Buffers` are the arguments of `OpenBuffers` after the name.
#define UMGUARD_OPENING(Result, Name, Parameters, Arguments, Buffers)          \
  UMGUARD_EXPORT Result Name Parameters {                                      \
    const OpenBuffers Open(#Name, UMGUARD_UNWRAP Buffers);                     \
    return callOrRefuse(UMGUARD_NEXT(Name), UMGUARD_UNWRAP Arguments);         \
  }

#define UMGUARD_OPENING_PATH(Name, Parameters, Arguments)                      \
  UMGUARD_EXPORT int Name(UMGUARD_UNWRAP Parameters, int Flags, ...) {         \
    std::va_list Rest;                                                         \
    va_start(Rest, Flags);                                                     \
    const mode_t Mode = modeOf(Flags, Rest);                                   \
    va_end(Rest);                                                              \
    const OpenBuffers Open(#Name, Path);                                       \
    return UMGUARD_NEXT(Name)(UMGUARD_UNWRAP Arguments, Flags, Mode);          \
  }

// The C library defines these as macros when optimising.
#undef fread_unlocked
#undef fwrite_unlocked

// clang-format off
#define UMGUARD_FLAT(Name, Buffer, Way)                                        \
  UMGUARD_OPENING(ssize_t, Name, (int File, Buffer At, Size Bytes),            \
                  (File, At, Bytes), (Way, At, Bytes))
#define UMGUARD_FLAT_1(Name, Buffer, Way, T1)                                  \
  UMGUARD_OPENING(ssize_t, Name, (int File, Buffer At, Size Bytes, T1 A),      \
                  (File, At, Bytes, A), (Way, At, Bytes))
#define UMGUARD_FLAT_2(Name, Buffer, Way, T1, T2)                              \
  UMGUARD_OPENING(ssize_t, Name, (int File, Buffer At, Size Bytes, T1 A, T2 B),\
                  (File, At, Bytes, A, B), (Way, At, Bytes))
#define UMGUARD_FLAT_3(Name, Buffer, Way, T1, T2, T3)                          \
  UMGUARD_OPENING(ssize_t, Name,                                               \
                  (int File, Buffer At, Size Bytes, T1 A, T2 B, T3 C),         \
                  (File, At, Bytes, A, B, C), (Way, At, Bytes))
#define UMGUARD_SCATTERED(Name, Way)                                           \
  UMGUARD_OPENING(ssize_t, Name, (int File, const iovec *List, int Count),     \
                  (File, List, Count), (Way, List, Count))
#define UMGUARD_SCATTERED_AT(Name, Way)                                        \
  UMGUARD_OPENING(ssize_t, Name,                                               \
                  (int File, const iovec *List, int Count, off_t At),          \
                  (File, List, Count, At), (Way, List, Count))
#define UMGUARD_SCATTERED_WITH_FLAGS(Name, Way)                                \
  UMGUARD_OPENING(ssize_t, Name,                                               \
                  (int File, const iovec *List, int Count, off_t At, int How), \
                  (File, List, Count, At, How), (Way, List, Count))
#define UMGUARD_BUFFERED(Name, Buffer, Way)                                    \
  UMGUARD_OPENING(Size, Name, (Buffer At, Size Each, Size Count, FILE *File),  \
                  (At, Each, Count, File), (Way, At, Each * Count))
#define UMGUARD_FORTIFIED(Name)                                                \
  UMGUARD_OPENING(Size, Name,                                                  \
                  (void *At, Size Room, Size Each, Size Count, FILE *File),    \
                  (At, Room, Each, Count, File), (Fills, At, Each * Count))

UMGUARD_FLAT(read, void *, Fills)
UMGUARD_FLAT(write, const void *, Reads)
UMGUARD_FLAT_1(pread, void *, Fills, off_t)
UMGUARD_FLAT_1(pread64, void *, Fills, off_t)
UMGUARD_FLAT_1(pwrite, const void *, Reads, off_t)
UMGUARD_FLAT_1(pwrite64, const void *, Reads, off_t)
UMGUARD_FLAT_1(recv, void *, Fills, int)
UMGUARD_FLAT_1(send, const void *, Reads, int)
UMGUARD_FLAT_1(__read_chk, void *, Fills, Size)
UMGUARD_FLAT_2(__pread_chk, void *, Fills, off_t, Size)
UMGUARD_FLAT_2(__pread64_chk, void *, Fills, off_t, Size)
UMGUARD_FLAT_2(__recv_chk, void *, Fills, Size, int)
UMGUARD_FLAT_3(recvfrom, void *, Fills, int, sockaddr *, socklen_t *)
UMGUARD_FLAT_3(sendto, const void *, Reads, int, const sockaddr *, socklen_t)
UMGUARD_SCATTERED(readv, Fills)
UMGUARD_SCATTERED(writev, Reads)
UMGUARD_SCATTERED_AT(preadv, Fills)
UMGUARD_SCATTERED_AT(preadv64, Fills)
UMGUARD_SCATTERED_AT(pwritev, Reads)
UMGUARD_SCATTERED_AT(pwritev64, Reads)
UMGUARD_SCATTERED_WITH_FLAGS(preadv2, Fills)
UMGUARD_SCATTERED_WITH_FLAGS(preadv64v2, Fills)
UMGUARD_SCATTERED_WITH_FLAGS(pwritev2, Reads)
UMGUARD_SCATTERED_WITH_FLAGS(pwritev64v2, Reads)
UMGUARD_BUFFERED(fread, void *, Fills)
UMGUARD_BUFFERED(fread_unlocked, void *, Fills)
UMGUARD_BUFFERED(fwrite, const void *, Reads)
UMGUARD_BUFFERED(fwrite_unlocked, const void *, Reads)
UMGUARD_FORTIFIED(__fread_chk)
UMGUARD_FORTIFIED(__fread_unlocked_chk)
UMGUARD_OPENING(ssize_t, recvmsg, (int File, msghdr *Message, int Flags),
                (File, Message, Flags), (Fills, Message))
UMGUARD_OPENING(ssize_t, sendmsg, (int File, const msghdr *Message, int Flags),
                (File, Message, Flags), (Reads, Message))
UMGUARD_OPENING(int, recvmmsg,
                (int File, mmsghdr *List, unsigned Count, int Flags, Timeout *T),
                (File, List, Count, Flags, T), (Fills, List, Count))
UMGUARD_OPENING(int, sendmmsg,
                (int File, mmsghdr *List, unsigned Count, int Flags),
                (File, List, Count, Flags), (Reads, List, Count))
UMGUARD_OPENING(ssize_t, getrandom, (void *At, Size Bytes, unsigned Flags),
                (At, Bytes, Flags), (Fills, At, Bytes))
UMGUARD_OPENING(FILE *, fopen, (const char *Path, const char *Mode),
                (Path, Mode), (Path))
UMGUARD_OPENING(FILE *, fopen64, (const char *Path, const char *Mode),
                (Path, Mode), (Path))
UMGUARD_OPENING_PATH(open, (const char *Path), (Path))
UMGUARD_OPENING_PATH(open64, (const char *Path), (Path))
UMGUARD_OPENING_PATH(openat, (int In, const char *Path), (In, Path))
UMGUARD_OPENING_PATH(openat64, (int In, const char *Path), (In, Path))
// clang-format on

/// The number of a request tells the size and the direction of its argument.
UMGUARD_EXPORT int ioctl(int File, unsigned long Request, ...) noexcept {
  std::va_list Rest;
  va_start(Rest, Request);
  void *Argument = va_arg(Rest, void *);
  va_end(Rest);
  const OpenBuffers Open(
      "ioctl", (_IOC_DIR(Request) & _IOC_READ) != 0, Argument,
      _IOC_DIR(Request) == _IOC_NONE ? 0 : _IOC_SIZE(Request));
  return UMGUARD_NEXT(ioctl)(File, Request, Argument);
}
