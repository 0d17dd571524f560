// RUN: %rewritten %s %t --passes=sync | FileCheck %s
// CHECK: 0 violations left
// CHECK: #include <cstdlib>
// CHECK-NEXT: #include "umguard/hints.h"
#include <cstdlib>

#define MUST(call) do { if ((call) != cudaSuccess) std::exit(1); } while (0)

__global__ void bump(int *p) { ++*p; }

// CHECK-LABEL: int narrow(
// CHECK: MUST(cudaStreamSynchronize(own));
// CHECK-NEXT: const int seen = *p;
int narrow(int *p) {
  cudaStream_t own;
  MUST(cudaStreamCreate(&own));
  bump<<<1, 1, 0, own>>>(p);
  const int seen = *p;
  MUST(cudaStreamDestroy(own));
  return seen;
}

// The kernel leaves q alone, so a device with concurrent access need not wait.
// CHECK-LABEL: void bystander(
// CHECK: umguard::syncStreamIfLimited(s);
// CHECK-NEXT: *q = 1;
void bystander(int *p, int *q, cudaStream_t s) {
  bump<<<1, 1, 0, s>>>(p);
  *q = 1;
  cudaDeviceSynchronize();
}

// CHECK-LABEL: int mixed(
// CHECK: cudaStreamSynchronize(s)
// CHECK-NEXT: umguard::syncDeviceIfLimited();
// CHECK-NEXT: const int seen = *p;
int mixed(int *p, int *q, cudaStream_t s, cudaStream_t t) {
  bump<<<1, 1, 0, s>>>(p);
  bump<<<1, 1, 0, t>>>(q);
  const int seen = *p;
  cudaDeviceSynchronize();
  return seen;
}

// CHECK-LABEL: int destroyed(
// CHECK: cudaStreamDestroy(gone);
// CHECK-NEXT: // Wait
// CHECK-NEXT: cudaDeviceSynchronize()
int destroyed(int *p) {
  cudaStream_t gone;
  cudaStreamCreate(&gone);
  bump<<<1, 1, 0, gone>>>(p);
  cudaStreamDestroy(gone);
  return *p;
}

// CHECK-LABEL: int neverCreated(
// CHECK-NOT: StreamSynchronize
// CHECK: cudaDeviceSynchronize()
int neverCreated(int *p, bool gpu) {
  cudaStream_t maybe;
  if (gpu) {
    cudaStreamCreate(&maybe);
    bump<<<1, 1, 0, maybe>>>(p);
  }
  return *p;
}

// CHECK-LABEL: int reassigned(
// CHECK-NOT: StreamSynchronize(s)
// CHECK: return *p;
int reassigned(int *p, cudaStream_t s, cudaStream_t t) {
  bump<<<1, 1, 0, s>>>(p);
  s = t;
  return *p;
}

// CHECK-LABEL: int fannedOut(
// CHECK: bump<<<
// CHECK-NEXT: // Wait
// CHECK-NEXT: cudaDeviceSynchronize()
int fannedOut(int *p, cudaStream_t *all) {
  for (int i = 0; i < 2; ++i)
    bump<<<1, 1, 0, all[i]>>>(p);
  return *p;
}

int main(int argc, char **) {
  int *p, *q;
  cudaStream_t all[2];
  cudaStreamCreateWithFlags(&all[0], cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&all[1], cudaStreamNonBlocking);
  cudaMallocManaged(&p, sizeof(int));
  cudaMallocManaged(&q, sizeof(int));
  narrow(p);
  bystander(p, q, all[0]);
  mixed(p, q, all[0], all[1]);
  destroyed(p);
  neverCreated(p, argc > 1);
  reassigned(p, all[0], all[1]);
  fannedOut(p, all);
}
