// Memory that a kernel, the C library or another thread changes does not keep
// the value that this thread last saw.
// RUN: %verify --label=limited %s
// RUN: %verify --label=managed --platform=managed %s
#include "Inputs/prelude.h"

#include <cerrno>
#include <mutex>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>
#include <vector>

struct Pair {
  int *in, *out;
};
static __device__ int *current;
static __global__ void select(int *p) { current = p; }
static __global__ void useSelected() { current[threadIdx.x] = 0; }
static __global__ void bind(Pair *p, int *to) { p->out = to; }
static __global__ void useOut(Pair *p) { p->out[threadIdx.x] = 0; }

static Pair *pairOf(int *in, int *out) {
  auto *both = reinterpret_cast<Pair *>(managed());
  *both = {in, out};
  return both;
}

int storedForALaterKernel_bad() {
  int *p = managed();
  select<<<1, 1>>>(p);
  cudaDeviceSynchronize();
  useSelected<<<1, 1>>>();
  return *p; // managed: incomplete // limited: host-access-while-gpu-active
}

void pageablePointerReplaced_ok() {
  static int onHost[4];
  Pair *both = pairOf(nullptr, onHost);
  bind<<<1, 1>>>(both, managed());
  useOut<<<1, 1>>>(both); // expect: incomplete
}

int leftForTheHost_bad() {
  int *p = managed();
  Pair *both;
  cudaMallocHost(&both, sizeof(Pair));
  both->out = nullptr;
  bind<<<1, 1>>>(both, p);
  cudaDeviceSynchronize();
  const int *found = both->out;
  work<<<1, 1>>>(p);
  return found ? *found : 0; // expect: incomplete
}

#define PENDING(p)                                                             \
  int *p = managed();                                                          \
  work<<<1, 1>>>(p)

void errnoAfterACall_bad(const char *text) {
  PENDING(p);
  errno = 0;
  (void)strtol(text, nullptr, 10);
  if (errno == ERANGE)
    *p = 0; // limited: host-access-while-gpu-active // managed: host-gpu-race
}

void errnoReadTwice_ok(const char *text) {
  PENDING(p);
  errno = 0;
  (void)strtol(text, nullptr, 10);
  if (errno)
    cudaDeviceSynchronize();
  if (errno == ERANGE)
    *p = 0;
}

void eachOptionHasItsOwnText_bad(int argc, char **argv) {
  getopt(argc, argv, "a:");
  const int waits = atoi(optarg);
  getopt(argc, argv, "b:");
  PENDING(p);
  if (waits)
    cudaDeviceSynchronize();
  if (atoi(optarg))
    *p = 0; // limited: host-access-while-gpu-active // managed: host-gpu-race
}

int mallocMayFail_bad(size_t size) {
  PENDING(p);
  if (malloc(size))
    cudaDeviceSynchronize();
  return *p; // expect: incomplete
}

int newMayThrow_bad(size_t size) {
  PENDING(p);
  try {
    const std::vector<int> copy(size);
    cudaDeviceSynchronize();
  } catch (const std::bad_alloc &) {
    puts("no room");
  }
  return *p; // expect: incomplete
}

void flagNotYetSet_bad() {
  bool waits = false;
  std::mutex lock;
  std::thread keyboard([&] {
    getchar();
    const std::lock_guard<std::mutex> held(lock);
    waits = true;
  });
  PENDING(p);
  {
    const std::lock_guard<std::mutex> held(lock);
    if (waits)
      cudaDeviceSynchronize();
  }
  *p = 0; // expect: incomplete
  keyboard.join();
}

void flagSetLater_bad() {
  bool dumps = false;
  std::mutex lock;
  std::thread worker([&] {
    const std::lock_guard<std::mutex> held(lock);
    if (!dumps)
      return;
    PENDING(p);
    *p = 0; // expect: incomplete
  });
  {
    const std::lock_guard<std::mutex> held(lock);
    dumps = true;
  }
  worker.join();
}

void jobQueuedLater_bad() {
  std::vector<int *> jobs;
  std::mutex lock;
  std::thread worker([&] {
    for (int round = 0; round < 1000; ++round) {
      const std::lock_guard<std::mutex> held(lock);
      if (jobs.empty())
        continue;
      int *p = jobs.back();
      work<<<1, 1>>>(p);
      *p = 0; // expect: incomplete
    }
  });
  {
    const std::lock_guard<std::mutex> held(lock);
    jobs.push_back(managed());
  }
  worker.join();
}

void variableUnset_bad() {
  PENDING(p);
  if (!getenv("WAIT"))
    return;
  unsetenv("WAIT");
  if (getenv("WAIT"))
    cudaDeviceSynchronize();
  *p = 0; // limited: host-access-while-gpu-active // managed: host-gpu-race
}

void variableSet_ok() {
  PENDING(p);
  setenv("ALWAYS", "1", 1);
  if (getenv("ALWAYS"))
    cudaDeviceSynchronize();
  *p = 0;
}

void variableSometimesSet_bad(bool set) {
  PENDING(p);
  if (set)
    setenv("MAYBE", "1", 1);
  if (getenv("MAYBE"))
    cudaDeviceSynchronize();
  *p = 0; // limited: host-access-while-gpu-active // managed: host-gpu-race
}

static void CUDART_CB raise(void *flag) { *(int *)flag = 1; }

void beforeHostFunctionHasRun_bad() {
  int *p = managed(), done = 0;
  work<<<1, 1>>>(p);
  cudaLaunchHostFunc(0, raise, &done);
  if (!done)
    *p = 1; // expect: incomplete
  cudaDeviceSynchronize();
}

void afterHostFunctionHasRun_ok() {
  int *p = managed(), done = 0;
  cudaLaunchHostFunc(0, raise, &done);
  cudaDeviceSynchronize();
  work<<<1, 1>>>(p);
  if (!done)
    *p = 1;
  cudaDeviceSynchronize();
}

void flagOfAnotherProcess_bad(int file) {
  int *p = managed();
  auto *flag = (int *)mmap(nullptr, 4, PROT_WRITE, MAP_SHARED, file, 0);
  *flag = 0;
  sleep(1);
  work<<<1, 1>>>(p);
  if (*flag)
    *p = 1; // expect: incomplete
  cudaDeviceSynchronize();
}
