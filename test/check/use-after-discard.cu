// REQUIRES: standin
// RUN: %verify --platform=managed %s
#include "Inputs/prelude.h"

#include <algorithm>
#include <cstring>

static __global__ void fill(int *p, int n, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    p[i * stride] = 0;
}
static __global__ void accumulate(int *p, int cleared) {
  if (threadIdx.x < cleared)
    p[threadIdx.x] = 0;
  p[threadIdx.x] += 1;
}

static int *discarded(size_t count = 1024) {
  void *p;
  size_t size = count * sizeof(int);
  cudaMallocManaged(&p, size);
  cudaMemDiscardBatchAsync(&p, &size, 1, 0, cudaStreamPerThread);
  cudaDeviceSynchronize();
  return (int *)p;
}

int hostRefillsHalf_bad() {
  int *p = discarded(), sum = 0;
  for (int i = 0; i < 512; ++i)
    p[i] = i;
  sum += p[511];
  sum += p[512]; // expect: use-after-discard
  for (int i = 0; i < 1024; ++i)
    sum += p[i]; // expect: use-after-discard
  return sum;
}

int hostRefillsAll_ok(int n) {
  int *p = discarded(n), sum = 0;
  p[0] = 1;
  for (int i = 1; i < n; ++i)
    p[i] = p[i - 1] + 1;
  for (int i = 0; i < n; ++i)
    sum += p[i];
  return sum;
}

void kernelRefillsHalf_bad() {
  int *p = discarded();
  fill<<<4, 256>>>(p, 512, 1);
  work<<<1, 512>>>(p);
  work<<<1, 1024>>>(p); // expect: use-after-discard
}

int kernelRefillsEveryOther_bad() {
  int *p = discarded();
  fill<<<2, 256>>>(p, 512, 2);
  cudaDeviceSynchronize();
  const int even = p[10];
  return even + p[11]; // expect: use-after-discard
}

int kernelRefillsAll_ok(int n) {
  int *p = discarded(n);
  fill<<<(n + 255) / 256, 256>>>(p, n, 1);
  cudaDeviceSynchronize();
  return p[0] + p[n - 1];
}

int kernelRefillsAnUnknownHalf(int n) {
  int *p = discarded(n);
  fill<<<(n + 255) / 256, 256>>>(p, n / 2, 1);
  cudaDeviceSynchronize();
  const int first = p[0];
  return first + p[n - 1]; // expect: incomplete
}

void kernelClearsOnlySome_bad() {
  accumulate<<<1, 1024>>>(discarded(), 1024);
  accumulate<<<1, 1024>>>(discarded(), 1000); // expect: use-after-discard
}

static int *refilled(int n, int upTo) {
  int *p = discarded(n);
  for (int i = 0; i < upTo; ++i)
    p[i] = i;
  return p;
}

int loopRefillsAPrefix(int n, int used) {
  if (used < 3 || used > n)
    return 0;
  int *p = refilled(n, used), sum = p[used - 1];
  for (int i = 0; i < used; ++i)
    sum += p[i];
  for (int i = 0; i < n; ++i)
    sum += p[i]; // expect: use-after-discard
  return sum;
}

int loopIsOneShort_bad(int n) { return n > 3 ? refilled(n, n - 1)[n - 1] : 0; } // expect: use-after-discard
void kernelAfterHalf(int n) { if (n > 8) work<<<1, n>>>(refilled(n, n / 2)); } // expect: incomplete

int loopSkipsElements_bad() {
  int *p = discarded();
  for (int i = 0; i < 1024; i += 2)
    p[i] = i;
  const int even = p[500];
  return even + p[501]; // expect: use-after-discard
}

int elementsForBytes_bad(int n, const int *from) {
  int *p = discarded(n), *q = discarded(n), *whole = discarded(n);
  memset(p, 0, n);
  cudaMemcpy(q, from, n, cudaMemcpyHostToDevice);
  std::fill(whole, whole + n, 1);
  int sum = whole[n - 1]; // expect: incomplete
  sum += p[n - 1]; // expect: use-after-discard
  return sum + q[n - 1]; // expect: use-after-discard
}

int refillIsOptional_bad(bool clear) {
  int *p = discarded();
  if (clear)
    memset(p, 0, 4096);
  const int first = clear ? p[0] : 0;
  return first + p[1]; // expect: use-after-discard
}

static void discard(void *p) {
  size_t size = 1024 * sizeof(int);
  cudaMemDiscardBatchAsync(&p, &size, 1, 0, cudaStreamPerThread);
  cudaDeviceSynchronize();
}

int discardsOnlyWhatItWillNotRead_ok(bool done) {
  int *p = managed();
  if (done)
    discard(p);
  return done ? 0 : p[5];
}

int eachHalfUnderItsOwnTest_bad(bool low, bool high) {
  int *p = discarded();
  if (low)
    memset(p, 0, 2048);
  if (high)
    memset(p + 512, 1, 2048);
  return low ? p[600] : 0; // expect: use-after-discard
}
