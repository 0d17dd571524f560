// REQUIRES: standin
// RUN: %verify --platform=managed %s
#include "Inputs/prelude.h"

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
