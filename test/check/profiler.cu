// CUPTI calls its subscriber as a launch returns, while the kernel is pending.
//
// RUN: %verify %s
#include "Inputs/prelude.h"

extern "C" int cuptiSubscribe(void **, void (*)(void *), void *);

static void collect(void *counters) {
  printf("%d\n", static_cast<int *>(counters)[0]); // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
  static_cast<int *>(counters)[0] = 0;
}

int main() {
  int *counters = managed();
  void *subscriber;
  cuptiSubscribe(&subscriber, collect, counters);
  work<<<1, 1>>>(counters);
  cudaDeviceSynchronize();
}
