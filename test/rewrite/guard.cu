// RUN: %rewritten %s %t --passes=guard | FileCheck %s
// CHECK: refused: cannot guard this hint: it cannot be renamed here, and its statement does more
// CHECK: 1 violation left
#include <cstdlib>
#include <cuda.h>

#define MUST(call) do { if ((call) != cudaSuccess) std::exit(1); } while (0)
// CHECK: #define PAGE_IN(p) cudaMemPrefetchAsync
#define PAGE_IN(p) cudaMemPrefetchAsync(p, 4, gpu, 0)
#define PIN(p) do { MUST(cudaMemAdvise(p, 4, cudaMemAdviseSetAccessedBy, gpu)); MUST(PAGE_IN(p)); } while (0)
#define PAGE_IN_AND_COUNT(p) do { MUST(PAGE_IN(p)); ++count; } while (0)

const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};

// CHECK-LABEL: int main(
int main(int argc, char **) {
  int *p;
  cudaMallocManaged(&p, 4);

  // CHECK: MUST(umguard::memPrefetchAsync(p, 4, gpu, 0));
  // CHECK-NEXT: MUST(umguard::memAdvise(p, 4, cudaMemAdviseSetPreferredLocation, gpu));
  MUST(cudaMemPrefetchAsync(p, 4, gpu, 0));
  MUST(::cudaMemAdvise(p, 4, cudaMemAdviseSetPreferredLocation, gpu));

  // The form of CUDA 12, under a test of the user's.
  // CHECK: umguard::memPrefetchAsync(p, 4, 0);
  int concurrent = 0;
  cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, 0);
  if (concurrent)
    cudaMemPrefetchAsync(p, 4, 0);

  // CHECK: if (cudaMemPrefetchAsync(p, 4, gpu, 0) != cudaSuccess)
  if (cudaMemPrefetchAsync(p, 4, gpu, 0) != cudaSuccess)
    cudaGetLastError();

  // CHECK: if (argc > 1) {
  // CHECK-NEXT: if (umguard::hasConcurrentAccess()) {
  // CHECK-NEXT: MUST(PAGE_IN(p));
  // CHECK-NEXT: }
  // CHECK-NEXT: }
  if (argc > 1)
    MUST(PAGE_IN(p));

  // CHECK: if (umguard::hasConcurrentAccess()) {
  // CHECK-NEXT: PIN(p);
  PIN(p);

  // CHECK: status = (umguard::hasConcurrentAccess() ? PAGE_IN(p) : cudaSuccess);
  const cudaError_t status = PAGE_IN(p);
  MUST(status);

  // CHECK: if ((umguard::hasConcurrentAccess() ? cuMemPrefetchAsync({{.*}}) : CUDA_SUCCESS))
  if (cuMemPrefetchAsync((CUdeviceptr)p, 4, {CU_MEM_LOCATION_TYPE_DEVICE, 0}, 0, 0))
    std::exit(1);

  int count = 0;
  PAGE_IN_AND_COUNT(p);
}
