// System calls on the members of a managed object work after a sync, and are
// reported before it.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -o %t
// DEFINE: %{scenario} =
// DEFINE: %{check} = \
// DEFINE:   exits 66 %umguard-run -- %t %{scenario} 2>&1 | FileCheck %s && \
// DEFINE:   %umguard-run --fail-on-incomplete -- %t %{scenario} fixed 2>&1 | count 0
// CHECK: ERROR: umguard: host-access-while-gpu-active

#include "test/gpu/Scenario.h"

#include <cerrno>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/fs.h>

template <typename T> static T *afterKernel(const T &First = {}) {
  T *Object = nullptr;
  OK(cudaMallocManaged(&Object, sizeof(T) + Bytes));
  *Object = First;
  add<<<1, N>>>(reinterpret_cast<int *>(Object), 0);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  return Object;
}

// REDEFINE: %{scenario} = status
// RUN: %{check}
SCENARIO(status) {
  struct stat *Status = afterKernel<struct stat>();
  EXPECT(stat("/", Status) == 0 && S_ISDIR(Status->st_mode));
}

// REDEFINE: %{scenario} = path
// RUN: %{check}
SCENARIO(path) {
  struct Name {
    char Text[8];
  };
  EXPECT(access(afterKernel(Name{"/"})->Text, F_OK) == 0);
}

// The array lies on several pages.
// REDEFINE: %{scenario} = longArray
// RUN: %{check}
SCENARIO(longArray) {
  struct Files {
    char Before[65536 - 8];
    pollfd All[600];
  };
  static Files First;
  for (pollfd &One : First.All)
    One = {-1, POLLIN, POLLERR};
  Files *Watched = afterKernel(First);
  EXPECT(poll(Watched->All, 600, 0) == 0 && Watched->All[599].revents == 0);
}

// REDEFINE: %{scenario} = messages
// RUN: %{check}
SCENARIO(messages) {
  int Ends[2];
  EXPECT(socketpair(AF_UNIX, SOCK_DGRAM, 0, Ends) == 0);
  iovec Sent{afterKernel(7), sizeof(int)};
  mmsghdr Message{};
  Message.msg_hdr.msg_iov = &Sent;
  Message.msg_hdr.msg_iovlen = 1;
  EXPECT(sendmmsg(Ends[0], &Message, 1, 0) == 1);
  int *Received = afterKernel(0);
  Sent.iov_base = Received;
  EXPECT(recvmmsg(Ends[1], &Message, 1, 0, nullptr) == 1 && *Received == 7);
}

// REDEFINE: %{scenario} = request
// RUN: %{check}
SCENARIO(request) {
  // Not every file system has flags.
  const int File = fileno(std::tmpfile());
  EXPECT(ioctl(File, FS_IOC_GETFLAGS, afterKernel(0L)) == 0 || errno != EFAULT);
}
