// RUN: %verify --platform=managed %s
// RUN: %verify --label=full --platform=full %s
#include "Inputs/prelude.h"

#include <algorithm>
#include <thread>

static __global__ void copy(int *to, const int *from, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    to[i] = from[i];
}
static __global__ void count(int *n) { atomicAdd_system(n, 1); }

void readsAndWrites_bad() {
  int *to = managed(), *from = managed(), *other = managed();
  copy<<<4, 256>>>(to, from, 1024);
  other[0] = from[0];
  from[1] = 1; // expect: host-gpu-race
  other[1] = to[0]; // expect: host-gpu-race
}

void halves_ok() {
  int *to = managed();
  copy<<<4, 256>>>(to, managed(), 512);
  for (int i = 512; i < 1024; ++i)
    to[i] = 0;
  cudaDeviceSynchronize();
  copy<<<4, 256>>>(to + 512, managed(), 512);
  for (int i = 0; i < 512; ++i)
    to[i] = 0;
  memset(to, 0, 512 * sizeof(int));
}

void halvesOverlap_bad() {
  int *to = managed();
  copy<<<4, 256>>>(to + 512, managed(), 512);
  for (int i = 0; i <= 512; ++i)
    to[i] = 0; // expect: host-gpu-race
}

void splitAtUnknownPoint_ok(int n) {
  int *to = managed();
  copy<<<4, 256>>>(to, managed(), n / 2);
  for (int i = n / 2; i < n; ++i)
    to[i] = 0; // expect: incomplete
}

void otherStreamsBuffer_ok() {
  int *a = managed(), *b = managed();
  cudaStream_t first = stream(), second = stream();
  work<<<1, 1, 0, first>>>(a);
  work<<<1, 1, 0, second>>>(b);
  cudaStreamSynchronize(first);
  a[0] = 1;
}

void pendingCopy_bad() {
  int *p = managed();
  cudaMemcpyAsync(device(), p, 64, cudaMemcpyDefault, stream());
  p[16] = p[0];
  p[15] = 1; // expect: host-gpu-race
}

void atomics_ok() {
  int *n = managed();
  count<<<1, 1>>>(n);
  __sync_fetch_and_add(n, 1);
}

void otherThread_bad() {
  int *p = managed(), *q = managed();
  std::thread worker([p] {
    work<<<1, 1>>>(p);
    cudaDeviceSynchronize();
  });
  q[0] = 1;
  p[0] = 1; // expect: host-gpu-race
  worker.join();
}

void systemMemory_bad() {
  int pageable = 0;
  cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, 0);
  if (!pageable)
    return;
  int *p = new int[8];
  work<<<1, 1>>>(p);
  p[0] = 1; // full: host-gpu-race
}

void launchAfterTheThreadBegan_bad() {
  int *p = new int[32];
  std::thread reader([p] { printf("%d\n", p[0]); }); // full: host-gpu-race
  if (cudaDeviceProp device; !cudaGetDeviceProperties(&device, 0) && device.pageableMemoryAccess)
    work<<<1, 1>>>(p);
  reader.join();
}

void splitByDefaultOrByOption_ok(int option) {
  const int split = option > 0 ? option : 64;
  int *p = managed();
  copy<<<8, 128>>>(p, device(), split);
  p[split] = 1;
}

int lostOnItsWay(unsigned long key) {
  int *p = managed();
  const unsigned long scrambled = reinterpret_cast<unsigned long>(p) * key;
  work<<<1, 1>>>(reinterpret_cast<int *>(scrambled / key));
  return *p; // expect: incomplete // full: incomplete
}
