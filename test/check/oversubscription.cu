// RUN: %verify --label=small --label=limited --gpu-memory=8G %s
// RUN: %verify --gpu-memory=8G --platform=managed %s
// RUN: %verify --label=limited %s
#include "Inputs/prelude.h"

constexpr size_t GB = size_t(1) << 30;

void deviceMemoryCountsToo_bad() {
  char *a, *b, *c;
  cudaMalloc(&a, 5 * GB);
  cudaMallocManaged(&b, 4 * GB); // small: oversubscription
  cudaMallocManaged(&c, 4 * GB);
}

void loop_bad() {
  char *pieces[5];
  for (char *&piece : pieces)
    cudaMallocManaged(&piece, 2 * GB); // small: oversubscription
}

void freedEachTime_ok(int n) {
  for (int i = 0; i < n; ++i) {
    char *piece;
    cudaMallocManaged(&piece, 6 * GB);
    cudaFree(piece);
  }
}

void oneOnEachDevice_ok() {
  char *a, *b;
  cudaMallocManaged(&a, 6 * GB);
  cudaSetDevice(1);
  cudaMallocManaged(&b, 6 * GB); // limited: incomplete
}

void unknownSize_ok(size_t n) {
  char *a;
  cudaMallocManaged(&a, n * GB);
}

void longLoop_bad() {
  static char *pieces[1000];
  for (char *&piece : pieces)
    cudaMallocManaged(&piece, GB / 64); // small: incomplete
}

static size_t deviceSize() {
  size_t left, total;
  cudaMemGetInfo(&left, &total);
  return total;
}

void fractionOfTheDevice_bad() {
  char *a;
  cudaMallocManaged(&a, deviceSize() * 0.8);
  cudaFree(a);
  cudaMallocManaged(&a, deviceSize() * 1.5); // limited: oversubscription
}

void countedInElements_bad() {
  float *a;
  const size_t n = deviceSize() / sizeof(float) * 2;
  cudaMallocManaged(&a, n * sizeof(float)); // limited: oversubscription
}

void measuredAgainstTheDevice_bad() {
  size_t left, total;
  cudaMemGetInfo(&left, &total);
  char *a;
  cudaMallocManaged(&a, total / 2);
  cudaFree(a);
  cudaMallocManaged(&a, total * 2); // limited: oversubscription
}

void onlyWhereItIsAllowed_ok() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  char *a;
  cudaMallocManaged(&a, device.concurrentManagedAccess ? 2 * device.totalGlobalMem
                                                       : device.totalGlobalMem / 2);
}
