// RUN: %verify --label=limited %s
// RUN: %verify --platform=managed %s
#include "Inputs/prelude.h"

#include <cassert>
#include <stdexcept>

#include <umguard/hints.h>

static void must(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

void eachFatalHint_bad() {
  int *p = managed();
  must(cudaMemPrefetchAsync(p, 4, 0)); // limited: unguarded-hint
  must(cudaMemPrefetchAsync(p, 4, cudaCpuDeviceId)); // limited: unguarded-hint
  must(cudaMemAdvise(p, 4, cudaMemAdviseSetAccessedBy, 0)); // limited: unguarded-hint
  must(cudaMemAdvise(p, 4, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  must(cudaMemAdvise(p, 4, cudaMemAdviseSetReadMostly, 0));
  idle<<<1, 1>>>();
  p[0] = 1; // limited: host-access-while-gpu-active
}

void ignored_ok() {
  int *p = managed();
  cudaMemPrefetchAsync(p, 4, 0);
  work<<<1, 1>>>(p);
  must(cudaDeviceSynchronize());
}

void surfacesLater_bad() {
  int *p = managed();
  cudaMemPrefetchAsync(p, 4, 0); // limited: unguarded-hint
  work<<<1, 1>>>(p);
  assert(cudaPeekAtLastError() == cudaSuccess);
}

void caught_ok() {
  int *p = managed();
  try {
    must(cudaMemPrefetchAsync(p, 4, 0));
  } catch (const std::runtime_error &) {
    cudaGetLastError();
  }
  work<<<1, 1>>>(p);
  must(cudaGetLastError());
}

void toleratedByCode_ok() {
  const cudaError_t status = cudaMemPrefetchAsync(managed(), 4, 0);
  if (status != cudaErrorInvalidDevice)
    must(status);
}

void wrongGuard_bad() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  if (properties.major >= 6)
    must(cudaMemPrefetchAsync(managed(), 4, 0)); // limited: unguarded-hint
}

static bool isConcurrent() {
  static const int answer = [] {
    int value = 0;
    cudaDeviceGetAttribute(&value, cudaDevAttrConcurrentManagedAccess, 0);
    return value;
  }();
  return answer;
}

void cachedGuard_ok() {
  if (isConcurrent())
    must(cudaMemPrefetchAsync(managed(), 4, 0));
}

void throughOurHeader_ok() {
  int *p = managed();
  umguard::prefetchToDevice(p);
  work<<<1, 1>>>(p);
  must(cudaGetLastError());
}
