// RUN: %verify --platform=managed --label=managed %s
// RUN: %verify --platform=full %s
#include "Inputs/prelude.h"

#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)

static const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};

void deviceMemory_bad() {
  CHECK(cudaMemPrefetchAsync(device(), 64, gpu, 0)); // expect: invalid-hint
}

void hostMemory_bad() {
  void *plain = malloc(64);
  CHECK(cudaMemAdvise(plain, 64, cudaMemAdviseSetReadMostly, gpu)); // managed: invalid-hint
}

void eachFailureHidesNoLaterOne_bad() {
  CHECK(cudaMemPrefetchAsync(nullptr, 64, gpu, 0)); // expect: invalid-hint
  CHECK(cudaMemPrefetchAsync(managed(), 0, gpu, 0)); // expect: invalid-hint
}

void surfacesAfterTheLaunch_bad() {
  int *p = device();
  cudaMemPrefetchAsync(p, 64, gpu, 0); // expect: invalid-hint
  work<<<1, 1>>>(p);
  CHECK(cudaGetLastError());
}

void oneRangeOfABatch_bad() {
  void *ranges[] = {managed(), device()};
  size_t sizes[] = {64, 64};
  CHECK(cudaMemDiscardBatchAsync(ranges, sizes, 2, 0, stream())); // expect: invalid-hint
}

void failureIsIgnored_ok() {
  int *p = device();
  if (cudaMemPrefetchAsync(p, 64, gpu, 0) != cudaSuccess)
    cudaGetLastError();
  work<<<1, 1>>>(p);
  CHECK(cudaGetLastError());
}

void onlyTheManagedOne_ok(bool unified, size_t bytes) {
  int *p = unified ? managed() : device();
  if (unified)
    CHECK(cudaMemPrefetchAsync(p, bytes, gpu, 0));
}

void memoryOfTheCaller_ok(void *p, size_t bytes) {
  CHECK(cudaMemPrefetchAsync(p, bytes, gpu, 0));
}

void tailMayBeEmpty_bad() {
  const int n = rand() + 1024;
  char *p;
  CHECK(cudaMallocManaged(&p, n));
  CHECK(cudaMemPrefetchAsync(p + n / 256 * 256, n % 256, gpu, 0)); // expect: incomplete
}

void emptyOnlyWithItsAllocation_ok() {
  const size_t n = rand();
  int *p;
  CHECK(cudaMallocManaged(&p, n * sizeof(int)));
  CHECK(cudaMemPrefetchAsync(p, n * sizeof(int), gpu, 0));
}

void emptyTailIsSkipped_ok() {
  const int n = rand() + 1024;
  char *p;
  CHECK(cudaMallocManaged(&p, n));
  if (n % 256 > 0)
    CHECK(cudaMemPrefetchAsync(p + n / 256 * 256, n % 256, gpu, 0));
}

void beyondTheAllocation_bad() {
  CHECK(cudaMemPrefetchAsync(managed(), 4096, gpu, 0));
  CHECK(cudaMemPrefetchAsync(managed(), 1 << 24, gpu, 0)); // expect: incomplete
}

void lengthOfAnotherType_bad(unsigned n) {
  float *p;
  if (n == 0 || n > 1 << 20)
    return;
  cudaMallocManaged(&p, n * sizeof(float));
  CHECK(cudaMemPrefetchAsync(p, n * sizeof(float), gpu, 0));
  CHECK(cudaMemPrefetchAsync(p, n * sizeof(double), gpu, 0)); // expect: incomplete
}
