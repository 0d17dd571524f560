// RUN: %verify %s
// RUN: %verify --label=strict --strict %s
// RUN: %verify --label=per-thread %s -- --default-stream per-thread
#include "Inputs/prelude.h"

void legacySyncCoversBlockingStream_ok() {
  int *p = managed();
  work<<<1, 1, 0, stream()>>>(p);
  cudaStreamSynchronize(0);
  p[0] = 1; // per-thread: host-access-while-gpu-active
}

void legacySyncMissesNonBlockingStream_bad() {
  int *p = managed();
  work<<<1, 1, 0, stream(cudaStreamNonBlocking)>>>(p);
  cudaStreamSynchronize(cudaStreamLegacy);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void blockingStreamFollowsLegacyWork_ok() {
  int *p = managed(), *d = device();
  cudaStream_t s = stream();
  work<<<1, 1, 0, cudaStreamLegacy>>>(p);
  cudaMemsetAsync(d, 0, 4, s);
  cudaStreamSynchronize(s);
  p[0] = 1;
}

void perThreadHandleIsNotLegacy_bad() {
  int *p = managed();
  work<<<1, 1, 0, stream()>>>(p);
  cudaStreamSynchronize(cudaStreamPerThread);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void eventCarriesOrderAcrossStreams_ok() {
  int *p = managed();
  cudaStream_t a = stream(cudaStreamNonBlocking), b = stream(cudaStreamNonBlocking);
  cudaEvent_t e = event();
  work<<<1, 1, 0, a>>>(p);
  cudaEventRecord(e, a);
  cudaStreamWaitEvent(b, e);
  cudaStreamSynchronize(b);
  p[0] = 1;
}

void waitSeesOnlyTheRecordBeforeIt_bad() {
  int *p = managed();
  cudaStream_t a = stream(cudaStreamNonBlocking), b = stream(cudaStreamNonBlocking);
  cudaEvent_t e = event();
  cudaStreamWaitEvent(b, e);
  work<<<1, 1, 0, a>>>(p);
  cudaEventRecord(e, a);
  cudaStreamSynchronize(b);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void eventNeverRecorded_bad() {
  int *p = managed();
  work<<<1, 1>>>(p);
  cudaEventSynchronize(event());
  p[0] = 1; // expect: host-access-while-gpu-active
}

void pollUntilDone_ok() {
  int *p = managed();
  cudaStream_t s = stream();
  work<<<1, 1, 0, s>>>(p);
  while (cudaStreamQuery(s) == cudaErrorNotReady) {
  }
  p[0] = 1;
}

void pollGivesUp_bad() {
  int *p = managed();
  cudaEvent_t e = event();
  work<<<1, 1>>>(p);
  cudaEventRecord(e);
  for (int tries = 0; tries < 1000; ++tries)
    if (cudaEventQuery(e) == cudaSuccess)
      break;
  p[0] = 1; // expect: host-access-while-gpu-active
}

void destroyDoesNotWait_bad() {
  int *p = managed();
  cudaStream_t s = stream();
  work<<<1, 1, 0, s>>>(p);
  cudaStreamDestroy(s);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void freeWaitsByCustom_ok() {
  int *p = managed(), *d = device();
  work<<<1, 1>>>(d);
  cudaFree(d);
  p[0] = 1; // strict: host-access-while-gpu-active
}

void freeOfNullOrPool_bad() {
  int *p = managed(), *pooled;
  cudaMallocAsync(&pooled, 4, 0);
  work<<<1, 1>>>(p);
  cudaFree(nullptr);
  cudaFree(pooled);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void managedCopyWaitsByCustom_ok() {
  int *p = managed(), x;
  work<<<1, 1>>>(p);
  cudaMemcpy(&x, p, sizeof x, cudaMemcpyDefault);
  p[0] = x; // strict: host-access-while-gpu-active
}

void memsetAfterKernel_bad() {
  int *p = managed();
  idle<<<1, 1>>>();
  cudaMemset(p, 0, 4);
  p[0] = 1; // expect: host-access-while-gpu-active
}

__device__ int total;
void copyFromSymbolWaits_ok() {
  int *p = managed(), x;
  work<<<1, 1>>>(p);
  cudaMemcpyFromSymbol(&x, total, sizeof x);
  p[0] = x;
}

void otherDeviceIsNotDrained_bad() {
  int *p = managed();
  cudaSetDevice(1);
  work<<<1, 1>>>(p); // expect: incomplete
  cudaSetDevice(0);
  cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void everyDeviceIsDrained_ok() {
  int *p = managed(), count;
  cudaGetDeviceCount(&count);
  for (int d = 0; d < count; ++d) {
    cudaSetDevice(d);
    work<<<1, 1>>>(p);
  }
  for (int d = 0; d < count; ++d) {
    cudaSetDevice(d);
    cudaDeviceSynchronize();
  }
  p[0] = 1;
}

void apiLaunches_bad() {
  int *p = managed();
  void *arguments[] = {&p};
  cudaLaunchKernel(work, 1, 1, arguments);
  p[0] = 1; // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
  cudaLaunchCooperativeKernel((void *)work, 1, 1, arguments, 0, stream());
  p[1] = 1; // expect: host-access-while-gpu-active
}
