// Loops that wait for streams, events, threads and devices, and may leave one out.
// A gap on a correct one is a known loss.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <pthread.h>

#include <algorithm>
#include <list>
#include <memory>
#include <thread>
#include <vector>

using Streams = std::vector<cudaStream_t>;

// At least six, so that the first iterations do not show the fault by themselves.
static Streams busyStreams(int n, int *p) {
  if (n < 6)
    exit(1);
  Streams all(n);
  for (int i = 0; i < n; ++i)
    cudaStreamCreate(&all[i]);
  for (int i = 0; i < n; ++i)
    work<<<1, 1, 0, all[i]>>>(p);
  return all;
}

#define AFTER(...) \
  int *p = managed(); \
  Streams s = busyStreams(n, p); \
  __VA_ARGS__; \
  p[0] = 1
#define SYNC cudaStreamSynchronize

void upward_ok(int n) { AFTER(for (int i = 0; i < n; ++i) SYNC(s[i])); }
void oneShort_bad(int n) { AFTER(for (int i = 0; i < n - 1; ++i) SYNC(s[i])); } // expect: host-access-while-gpu-active
void fromTheSecond_bad(int n) { AFTER(for (int i = 1; i < n; ++i) SYNC(s[i])); } // expect: host-access-while-gpu-active
void downward_ok(int n) { AFTER(for (int i = n - 1; i >= 0; --i) SYNC(s[i])); }
void downward_bad(int n) { AFTER(for (int i = n - 1; i > 0; --i) SYNC(s[i])); } // expect: host-access-while-gpu-active
void unsignedDownward_ok(int n) { AFTER(for (size_t i = s.size(); i-- > 0;) SYNC(s[i])); }
void rangeFor_ok(int n) { AFTER(for (cudaStream_t one : s) SYNC(one)); }
void iterators_bad(int n) { AFTER(for (auto it = s.begin(); it != s.end() - 1; ++it) SYNC(*it)); } // expect: host-access-while-gpu-active
void algorithm_ok(int n) { AFTER(std::for_each(s.begin(), s.end(), SYNC)); }
void everyOther_bad(int n) { AFTER(for (int i = 0; i < n; i += 2) SYNC(s[i])); } // expect: host-access-while-gpu-active
void firstFour_bad(int n) { AFTER(for (int i = 0; i < 4; ++i) SYNC(s[i])); } // expect: host-access-while-gpu-active
void atMostEight_bad(int n) { AFTER(for (int i = 0; i < std::min(n, 8); ++i) SYNC(s[i])); } // expect: host-access-while-gpu-active
void otherCount_bad(int n, int m) { AFTER(for (int i = 0; i < m && i < n; ++i) SYNC(s[i])); } // expect: host-access-while-gpu-active
void lastByItself_ok(int n) { AFTER(for (int i = 0; i < n - 1; ++i) SYNC(s[i]); SYNC(s[n - 1])); }
void onlyTheLast_bad(int n) { AFTER(SYNC(s.back())); } // expect: host-access-while-gpu-active
void twoHalves_ok(int n) {
  AFTER(for (int i = 0; i < n / 2; ++i) SYNC(s[i]); for (int i = n / 2; i < n; ++i) SYNC(s[i])); // expect: incomplete
}
void twoHalves_bad(int n) {
  AFTER(for (int i = 0; i < n / 2; ++i) SYNC(s[i]); for (int i = n / 2 + 1; i < n; ++i) SYNC(s[i])); // expect: host-access-while-gpu-active
}
void polling_ok(int n) { AFTER(for (int i = 0; i < n; ++i) while (cudaStreamQuery(s[i]) != cudaSuccess)); } // expect: incomplete
void polling_bad(int n) { AFTER(for (int i = 0; i + 1 < n; ++i) while (cudaStreamQuery(s[i]) != cudaSuccess)); } // expect: host-access-while-gpu-active
void thenTheDevice_ok(int n) { AFTER(for (int i = 0; i < n / 2; ++i) SYNC(s[i]); cudaDeviceSynchronize()); }
void andDestroyed_ok(int n) { AFTER(for (int i = 0; i < n; ++i) SYNC(s[i]), cudaStreamDestroy(s[i])); }
void emptied_ok(int n) { AFTER(for (; !s.empty(); s.pop_back()) SYNC(s.back())); }
void untilAKey_bad(int n) { AFTER(for (int i = 0; i < n; ++i) { SYNC(s[i]); if (getchar() == 'q') break; }); } // expect: host-access-while-gpu-active

static void pushedBack(int n, int *p, int fewer) {
  Streams s;
  for (int i = 0; i < n; ++i) {
    cudaStream_t made = stream();
    work<<<1, 1, 0, made>>>(p);
    s.push_back(made);
  }
  for (int i = 0; i < n - fewer; ++i)
    SYNC(s[i]);
}
void pushedBack_ok(int n) {
  int *p = managed();
  pushedBack(n, p, 0);
  p[0] = 1;
}
void pushedBack_bad(int n) {
  int *p = managed();
  pushedBack(std::max(n, 8), p, 1);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void roundRobin_ok(int n, int jobs) {
  int *p = managed();
  cudaStream_t s[256];
  for (int i = 0; i < n; ++i)
    cudaStreamCreate(&s[i]);
  for (int job = 0; job < jobs; ++job)
    work<<<1, 1, 0, s[job % n]>>>(p);
  for (int i = 0; i < n; ++i)
    SYNC(s[i]);
  p[0] = 1;
}

void partOfAPool_ok(int used) {
  int *p = managed();
  cudaStream_t pool[200];
  for (cudaStream_t &one : pool)
    one = stream();
  for (int i = 0; i < used; ++i)
    work<<<1, 1, 0, pool[i]>>>(p);
  for (int i = 0; i < used; ++i)
    SYNC(pool[i]);
  p[0] = 1;
}

void eachStep_ok(int n, int steps) {
  int *p = managed();
  Streams s(n);
  for (cudaStream_t &one : s)
    one = stream();
  for (int step = 0; step < steps; ++step) {
    p[0] = step;
    for (int i = 0; i < n; ++i)
      work<<<1, 1, 0, s[i]>>>(p);
    for (int i = 0; i < n; ++i)
      idle<<<1, 1, 0, s[i]>>>();
    for (int i = 0; i < n; ++i)
      SYNC(s[i]);
  }
}

void remainderByItself_ok(int n) {
  if (n < 1)
    return;
  int *p = managed();
  const int full = n / 64, tiles = (n + 63) / 64;
  Streams s(tiles);
  for (int t = 0; t < tiles; ++t) {
    cudaStreamCreate(&s[t]);
    work<<<1, 1, 0, s[t]>>>(p);
  }
  for (int t = 0; t < full; ++t)
    SYNC(s[t]);
  if (n % 64)
    SYNC(s[full]);
  p[0] = 1;
}

struct Lane {
  cudaStream_t queue = stream();
  cudaEvent_t done = event();
};

static void throughEvents(int n, int *p, int waited) {
  std::vector<std::unique_ptr<Lane>> lanes;
  for (int i = 0; i < n; ++i)
    lanes.push_back(std::make_unique<Lane>());
  for (auto &lane : lanes) {
    work<<<1, 1, 0, lane->queue>>>(p);
    cudaEventRecord(lane->done, lane->queue);
  }
  for (int i = 0; i < waited; ++i)
    cudaEventSynchronize(lanes[i]->done);
}
void events_ok(int n) {
  int *p = managed();
  throughEvents(n, p, n);
  p[0] = 1;
}
void events_bad(int n) {
  int *p = managed();
  if (n > 5)
    throughEvents(n, p, n - 1);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void list_ok(int n) {
  int *p = managed();
  std::list<cudaStream_t> all;
  for (int i = 0; i < n; ++i)
    all.push_back(stream());
  for (cudaStream_t one : all)
    work<<<1, 1, 0, one>>>(p);
  for (cudaStream_t one : all)
    SYNC(one);
  p[0] = 1;
}

static void onDevices(int *p, int fewer) {
  int count;
  cudaGetDeviceCount(&count);
  if (count < 4)
    exit(1);
  for (int d = 0; d < count; ++d) {
    cudaSetDevice(d);
    work<<<1, 1>>>(p); // expect: incomplete
  }
  for (int d = 0; d < count - fewer; ++d) {
    cudaSetDevice(d);
    cudaDeviceSynchronize();
  }
}
void devices_ok() {
  int *p = managed();
  onDevices(p, 0);
  p[0] = 1;
}
void devices_bad() {
  int *p = managed();
  onDevices(p, 1);
  p[0] = 1; // expect: host-access-while-gpu-active
}

static void *job(void *p) {
  work<<<1, 1, 0, cudaStreamPerThread>>>(static_cast<int *>(p));
  SYNC(cudaStreamPerThread);
  return nullptr;
}

void joinable_ok(int n) {
  int *p = managed();
  std::vector<std::thread> all;
  for (int i = 0; i < n; ++i)
    all.push_back(std::thread(job, p));
  for (std::thread &one : all)
    if (one.joinable())
      one.join();
  p[0] = 1;
}

static void posix(int n, int *p, int joined) {
  pthread_t all[64];
  for (int i = 0; i < n; ++i)
    pthread_create(&all[i], nullptr, job, p);
  for (int i = 0; i < joined; ++i)
    pthread_join(all[i], nullptr);
}
void posix_ok(int n) {
  int *p = managed();
  posix(n, p, n);
  p[0] = 1;
}
void posix_bad(int n) {
  int *p = managed();
  if (n > 5)
    posix(n, p, n - 1);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void noIteration_bad(int steps) {
  int *p = managed();
  idle<<<1, 1>>>();
  for (int step = 0; step < steps; ++step)
    cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

static void waitEveryTenth(int steps, bool wanted) {
  idle<<<1, 1>>>();
  if (steps < 100)
    exit(1);
  for (int step = 0; step < steps; ++step)
    if (wanted && step % 10 == 0)
      cudaDeviceSynchronize();
}

void waitIsOptional_bad(int steps, bool verbose) {
  int *p = managed();
  waitEveryTenth(steps, verbose);
  if (verbose)
    p[0] = 1;
  p[1] = 1; // expect: host-access-while-gpu-active
}
