// Every call in hints.h compiles without a warning, from C++11 on.
// REQUIRES: nvcc
// DEFINE: %{flags} = -I %root/runtime/include -c %s -o %t.o
// RUN: %nvcc -std=c++11 -Werror all-warnings %{flags}
// DEFINE: %{warn} = -Xcompiler -Wall,-Wextra,-Wshadow,-Wconversion,-Werror
// RUN: %nvcc -std=c++20 -x c++ --default-stream per-thread %{warn} %{flags}

#include <cuda_runtime.h>

#include <cstdint>
#include <initializer_list>

// Programs have such macros, and <complex.h> has the last.
#define Size 1
#define Count 1
#define Device 1
#define T 1
#define I 1
#include "umguard/hints.h"
#undef Size

void everyCall(float *A, const volatile int *B, int N, unsigned long Size,
               cudaStream_t S, cudaEvent_t E) {
  using namespace umguard;
  prefetchToDevice(A);
  prefetchToDevice({A, B}, S);
  prefetchToDevice({elements(A, N), bytes(B, -4, Size)}, S);
  prefetchToHost(elements(B, 1, N + 1), S);
  prefetchToHost(matrixRows(B, N, 0, 1U), S);
  prefetchToHost({A, bytes(B, Size)});
  prefetchToHost(elements(A, greatest(N, 0U), least(Size, N)));
  moveToHost(A);
  moveToHost({A, B});
  adviseReadMostly(B);
  adviseKeepOnDevice(A);
  adviseKeepOnHost(bytes(A, Size));
  discardAndPrefetch(elements(A, N), S);
  attachToStream(A, S);
  attachToHost(B);
  attachGlobal(A, S);
  if (!hasConcurrentAccess())
    syncDeviceIfLimited();
  syncStreamIfLimited(S);
  syncEventIfLimited(E);
  mallocManagedOrPinned(&B, Size);
  freeManagedOrPinned(B);

  const cudaMemLocation Gpu = {cudaMemLocationTypeDevice, 0};
  memPrefetchAsync(A, Size, cudaCpuDeviceId);
  memPrefetchAsync(A, Size, 0, S);
  memPrefetchAsync(A, Size, Gpu, 0);
  memPrefetchAsync(A, Size, {cudaMemLocationTypeDevice, 0}, 0, S);
  memAdvise(A, Size, cudaMemAdviseSetReadMostly, 0);
  memAdvise(A, Size, cudaMemAdviseSetAccessedBy, Gpu);
#if CUDART_VERSION >= 13000
  std::size_t Sizes[] = {Size};
  const float *ReadOnly[] = {A};
  void *Untyped[] = {A};
  memPrefetchBatchAsync(ReadOnly, Sizes, 1, Gpu, 0, S);
  memDiscardBatchAsync(Untyped, Sizes, 1, 0, S);
  memDiscardAndPrefetchBatchAsync(&A, Sizes, 1, Gpu, 0, S);
#endif
}
