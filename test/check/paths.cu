// Conditions that a program tests more than once, and loops.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <vector>

void sameFlag_ok(bool gpu) {
  int *p = managed();
  if (gpu)
    work<<<1, 1>>>(p);
  printf("queued\n");
  if (gpu)
    cudaDeviceSynchronize();
  p[0] = 1;
}

void otherFlag_bad(bool gpu, bool verbose) {
  int *p = managed();
  if (gpu)
    work<<<1, 1>>>(p);
  if (verbose)
    cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void disjunction_ok(int a, int b) {
  int *p = managed();
  if (a > 3 || b == 2)
    work<<<1, 1>>>(p);
  if (a > 3 || b == 2)
    cudaDeviceSynchronize();
  p[0] = 1;
}

struct Options {
  int mode, size;
  double tolerance;
  bool onGpu() const { return mode != 0 && size > 100; }
};

void predicate_ok(const Options &o) {
  int *p = managed();
  if (o.onGpu())
    work<<<1, 1>>>(p);
  if (!o.onGpu())
    p[0] = 1;
  if (o.onGpu())
    cudaDeviceSynchronize();
  p[1] = 1;
}

void floatingPoint_ok(const Options &o) {
  int *p = managed();
  if (o.tolerance > 0)
    work<<<1, 1>>>(p);
  if (o.tolerance <= 0)
    p[0] = 1;
}

void switchCases_ok(int mode) {
  int *p = managed();
  switch (mode) {
  case 1:
  case 3:
    work<<<1, 1>>>(p);
    break;
  case 2:
    p[0] = 1;
  }
  if (mode == 1 || mode == 3)
    cudaDeviceSynchronize();
  p[1] = 1;
}

void managedOrNot_ok(bool unified) {
  int *p = unified ? managed() : static_cast<int *>(malloc(4096));
  work<<<1, 1>>>(unified ? p : device());
  if (!unified)
    p[0] = 1;
}

void managedOrNot_bad(bool unified) {
  int *p = unified ? managed() : static_cast<int *>(malloc(4096));
  idle<<<1, 1>>>();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void streamByFlag_ok(bool own) {
  int *p = managed();
  cudaStream_t s = own ? stream(cudaStreamNonBlocking) : nullptr;
  work<<<1, 1, 0, s>>>(p);
  cudaStreamSynchronize(s);
  p[0] = 1;
}

void nextIteration_bad(int n) {
  int *p = managed();
  for (int i = 0; i < n; ++i) {
    p[i] = i; // expect: host-access-while-gpu-active
    work<<<1, 1>>>(p);
  }
}

void lateIteration_bad() {
  int *p = managed();
  for (int i = 1; i < 5000; ++i) {
    work<<<1, 1>>>(p);
    if (i % 1000 == 0)
      printf("%d\n", p[0]); // expect: host-access-while-gpu-active
  }
}

void syncInLastIteration_ok(int n) {
  int *p = managed();
  for (int i = 0; i < n; ++i) {
    work<<<1, 1>>>(p);
    if (i == n - 1)
      cudaDeviceSynchronize();
  }
  p[0] = 1;
}

void syncEveryTenth_ok() {
  int *p = managed();
  for (int i = 0; i < 1000; ++i) {
    work<<<1, 1>>>(p);
    if (i % 10 == 9)
      cudaDeviceSynchronize();
  }
  p[0] = 1;
}

void syncEveryTenth_bad() {
  int *p = managed();
  for (int i = 0; i < 1005; ++i) {
    work<<<1, 1>>>(p);
    if (i % 10 == 9)
      cudaDeviceSynchronize();
  }
  p[0] = 1; // expect: host-access-while-gpu-active
}

void syncAllButFirst_ok(int n) {
  int *p = managed();
  for (int i = 0; i < n; ++i) {
    if (i > 0)
      cudaDeviceSynchronize();
    p[0] = i;
    work<<<1, 1>>>(p);
  }
}

void streamArray_ok(int n) {
  int *p = managed();
  auto *streams = new cudaStream_t[n];
  for (int i = 0; i < n; ++i)
    cudaStreamCreate(&streams[i]);
  for (int i = 0; i < n; ++i)
    work<<<1, 1, 0, streams[i]>>>(p);
  for (int i = 0; i < n; ++i)
    cudaStreamSynchronize(streams[i]);
  p[0] = 1;
}

void streamVector_ok(int n, int jobs) {
  int *p = managed();
  std::vector<cudaStream_t> streams;
  for (int i = 0; i < n; ++i)
    streams.push_back(stream());
  for (int job = 0; job < jobs; ++job)
    work<<<1, 1, 0, streams[job % n]>>>(p);
  for (cudaStream_t s : streams)
    cudaStreamSynchronize(s);
  p[0] = 1;
}

void lastStreamMissed_bad() {
  int *p = managed();
  cudaStream_t streams[8];
  for (cudaStream_t &s : streams)
    s = stream();
  for (cudaStream_t s : streams)
    work<<<1, 1, 0, s>>>(p);
  for (int i = 0; i < 7; ++i)
    cudaStreamSynchronize(streams[i]);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void onlyFirstStreamSynced_bad(int n) {
  int *p = managed();
  std::vector<cudaStream_t> streams(n);
  for (cudaStream_t &s : streams)
    s = stream();
  for (int i = 0; i < n; ++i)
    work<<<1, 1, 0, streams[i]>>>(p);
  cudaStreamSynchronize(streams[0]);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void convergenceFlag_bad() {
  int *changed = managed();
  do {
    *changed = 0; // expect: host-access-while-gpu-active
    work<<<1, 1>>>(changed);
  } while (*changed); // expect: host-access-while-gpu-active
}

void earlyExitSkipsSync_bad(int n, int stop) {
  int *p = managed();
  for (int i = 0; i < n; ++i) {
    work<<<1, 1>>>(p);
    if (i == stop)
      break;
    cudaDeviceSynchronize();
  }
  p[0] = 1; // expect: host-access-while-gpu-active
}

void swappedBuffers_bad(int steps) {
  int *a = managed(), *b = managed();
  for (int i = 0; i < steps; ++i) {
    work<<<1, 1>>>(a);
    std::swap(a, b);
  }
  printf("%d\n", a[0]); // expect: host-access-while-gpu-active
}

void doubleBuffer_ok(int frames) {
  cudaStream_t s[2] = {stream(), stream()};
  int *buffer[2] = {managed(), managed()};
  for (int k = 0; k < 2; ++k)
    cudaStreamAttachMemAsync(s[k], buffer[k]);
  cudaDeviceSynchronize();
  for (int frame = 0; frame < frames; ++frame) {
    const int k = frame % 2;
    cudaStreamSynchronize(s[k]);
    buffer[k][0] = frame;
    work<<<1, 1, 0, s[k]>>>(buffer[k]);
  }
}

static void descend(int *p, int depth) {
  if (depth == 0) {
    cudaDeviceSynchronize();
    return;
  }
  work<<<1, 1>>>(p);
  descend(p, depth - 1);
}

void recursionEndsInSync_ok() {
  int *p = managed();
  descend(p, 1000);
  p[0] = 1;
}

static void split(int *p, int n) {
  if (n < 2)
    return;
  p[0] = n; // expect: host-access-while-gpu-active
  work<<<1, 1>>>(p);
  split(p, n / 2);
  split(p + n / 2, n - n / 2);
}

void recursion_bad(int n) { split(managed(), n); }

void guardedByAttribute_ok() {
  int *p = managed();
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  work<<<1, 1>>>(p);
  if (!properties.concurrentManagedAccess)
    cudaDeviceSynchronize();
  p[0] = 1;
}

void roundedUpGrid_ok(int n) {
  int *p = managed();
  const int blocks = (n + 255) / 256;
  if (blocks > 0)
    work<<<blocks, 256>>>(p);
  if (n > 0)
    cudaDeviceSynchronize();
  p[0] = 1;
}

void syncAfterLastChunk_ok(int n, int chunk) {
  int *p = managed();
  for (int done = 0; done < n; done += chunk) {
    const int length = std::min(chunk, n - done);
    work<<<1, length>>>(p);
    if (done + length == n)
      cudaDeviceSynchronize();
  }
  p[0] = 1;
}

struct Slot {
  int *data;
  cudaStream_t queue;
  bool busy;
};

void ringComesRound_bad() {
  Slot ring[3];
  for (Slot &slot : ring)
    slot = {managed(), stream(), false};
  for (size_t k = 0; getchar() != EOF; ++k) {
    Slot &slot = ring[k % 3];
    if (slot.busy) {
      cudaStreamSynchronize(slot.queue);
      putchar(slot.data[0]); // expect: host-access-while-gpu-active
    }
    work<<<1, 1, 0, slot.queue>>>(slot.data);
    slot.busy = true;
  }
}

void forgottenFlagGuardsTheSync_ok(int n, int k) {
  std::vector<Slot> slots(n);
  for (Slot &slot : slots)
    slot = {managed(), nullptr, false};
  work<<<1, 1>>>(slots[k].data);
  slots[k].busy = true;
  if (slots[k].busy)
    cudaDeviceSynchronize();
  slots[k].data[0] = 1; // expect: incomplete
}

void structStoredThroughAChoice_ok(bool launches) {
  struct Plan {
    int waits, spare;
  } used = {0, 0}, unused = {0, 0};
  const Plan waiting = {1, 1};
  *(launches ? &used : &unused) = waiting;
  int *p = managed();
  if (launches)
    work<<<1, 1>>>(p);
  if (used.waits)
    cudaDeviceSynchronize();
  p[0] = 1;
}

struct Backend {
  const char *name;
  void (*start)(int *);
  void (*finish)();
  bool queued;
};
static void onHost(int *p) { p[0] = 0; }
static void onDevice(int *p) { work<<<1, 1>>>(p); }
static void drain() { cudaDeviceSynchronize(); }

void rowOfATable_ok(const char *name) {
  static const Backend all[] = {{"host", onHost}, {"device", onDevice, drain}, {}};
  const Backend *chosen = all;
  while (chosen->name && strcmp(chosen->name, name))
    ++chosen;
  if (!chosen->name)
    return;
  int *p = managed();
  chosen->start(p);
  if (chosen->finish)
    chosen->finish();
  p[1] = 1;
}

void flagInTheRow_ok(int kind) {
  Backend all[] = {{"", onHost, nullptr, false}, {"", onDevice, nullptr, true}};
  const bool queued = all[kind].queued;
  int *p = managed();
  all[kind].start(p);
  if (queued)
    drain();
  p[1] = 1;
}

void rowWithoutItsWait_bad(int kind) {
  static const Backend all[] = {{"", onHost, drain}, {"", onDevice, nullptr}};
  int *p = managed();
  all[kind].start(p);
  if (all[kind].finish)
    all[kind].finish();
  p[1] = 1; // expect: host-access-while-gpu-active
}
