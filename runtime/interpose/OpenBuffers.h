// A system call on a closed page fails with EFAULT and raises no signal. So the
// functions that hand a buffer to the kernel open it first.

#ifndef UMGUARD_RUNTIME_INTERPOSE_OPENBUFFERS_H
#define UMGUARD_RUNTIME_INTERPOSE_OPENBUFFERS_H

#include "runtime/core/Process.h"

#include <cerrno>
#include <climits>
#include <cstring>
#include <span>

#include <sys/socket.h>
#include <sys/uio.h>

namespace umguard {

inline constexpr bool Fills = true;
inline constexpr bool Reads = false;

/// Keeps the managed ones among a call's buffers open while it lives.
class OpenBuffers {
public:
  explicit OpenBuffers(const char *Function) : Function(Function) {}

  template <typename T>
  OpenBuffers(const char *Function, bool Write, T *Start, std::size_t Bytes)
      : Function(Function) {
    add(Write, reinterpret_cast<Address>(Start), Bytes);
  }

  OpenBuffers(const char *Function, bool Write, const iovec *List, int Count)
      : Function(Function) {
    addAll(Write, List, Count);
  }

  OpenBuffers(const char *Function, bool Write, const msghdr *Message)
      : OpenBuffers(Function, Write, Message, sizeof *Message) {
    if (Message && activeRuntime())
      addParts(Write, *Message);
  }

  OpenBuffers(const char *Function, bool Write, mmsghdr *List, unsigned Count)
      : OpenBuffers(Function, Fills, static_cast<void *>(List),
                    Count * sizeof *List) {
    if (List && Count <= IOV_MAX && activeRuntime())
      for (const mmsghdr &One : std::span(List, Count))
        addParts(Write, One.msg_hdr);
  }

  OpenBuffers(const char *Function, const char *Path)
      : OpenBuffers(Function, Reads, Path,
                    mayBeManaged(addressOf(Path)) ? std::strlen(Path) + 1 : 0) {
  }

  ~OpenBuffers() {
    for (const Range &Part : Held)
      activeRuntime()->accesses().release(Part);
  }

  /// For an object of a size that is not known. Its first byte is checked, and
  /// the rest of its allocation is opened.
  void addObject(Address Start, bool Write) {
    add(Write, Start, 1, ~Address{0});
  }

private:
  void add(bool Write, Address Start, std::size_t Bytes, Address OpenUpTo = 0) {
    Runtime *R = mayBeManaged(Start) ? activeRuntime() : nullptr;
    if (!R || Bytes == 0 || RuntimeLock::heldByThisThread())
      return;
    const int Saved = errno;
    const Range Buffer = Range::sized(Start, Bytes);
    Held.push_back(R->accesses().hold({Buffer, Write, Function},
                                      {Start, std::max(Buffer.End, OpenUpTo)}));
    errno = Saved;
  }

  void addAll(bool Write, const iovec *List, int Count) {
    if (List && Count <= IOV_MAX && activeRuntime())
      for (int I = 0; I < Count; ++I)
        add(Write, addressOf(List[I].iov_base), List[I].iov_len);
  }

  void addParts(bool Write, const msghdr &Message) {
    add(Write, addressOf(Message.msg_name), Message.msg_namelen);
    add(Write, addressOf(Message.msg_control), Message.msg_controllen);
    addAll(Write, Message.msg_iov, static_cast<int>(Message.msg_iovlen));
  }

  const char *Function;
  std::vector<Range> Held;
};

} // namespace umguard

#endif
