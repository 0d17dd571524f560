// The rules about single calls, and the warning that a memset gives.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -lcuda -o %t
// DEFINE: %{run} = %umguard-run -- %t

#include "test/gpu/Scenario.h"

#include <cuda.h>

#include <new>
#include <thread>

struct Shape {
  __host__ __device__ virtual int sides() const { return 0; }
};
struct Square : Shape {
  __host__ __device__ int sides() const override { return 4; }
};

__global__ void construct(Square *Place) { new (Place) Square; }
__global__ void count(const Shape *Of, int *Sides) { *Sides = Of->sides(); }

// RUN: exits 66 %{run} virtualCall 2>&1 | FileCheck %s --check-prefix=VIRTUAL --implicit-check-not=pageable
// RUN: %{run} virtualCall fixed 2>&1 | count 0
SCENARIO(virtualCall) {
  int *Sides = managed();
  auto *Object = new (managed()) Square;
  if (Fixed)
    construct<<<1, 1>>>(Object);
  // VIRTUAL: SUMMARY: umguard: virtual-call-across-sides {{.*}}:[[#@LINE+1]]
  count<<<1, 1>>>(Object, Sides);
  OK(cudaDeviceSynchronize());
  EXPECT(*Sides == 4);
}

// The kernel uses only a member of the object, and faults for another reason.
// RUN: %{run} faultBesideAnObject 2>&1 | count 0
struct Counted : Square {
  int Count = 1;
};
__global__ void copyCount(const Counted *Of, int *To) { *To = Of->Count; }
SCENARIO(faultBesideAnObject) {
  copyCount<<<1, 1>>>(new (managed()) Counted, nullptr);
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

// RUN: exits 66 %{run} exportHandle 2>&1 | FileCheck %s --check-prefix=EXPORT
SCENARIO(exportHandle) {
  cudaIpcMemHandle_t Handle;
  // EXPORT: SUMMARY: umguard: managed-ipc-export {{.*}}:[[#@LINE+1]]
  cudaIpcGetMemHandle(&Handle, managed());
}

static void capture(cudaStreamCaptureMode Mode, void (*Meanwhile)()) {
  const cudaStream_t Stream = newStream();
  cudaGraph_t Graph;
  OK(cudaStreamBeginCapture(Stream, Mode));
  Meanwhile();
  OK(cudaStreamEndCapture(Stream, &Graph));
}

static void allocate() {
  int *Values = nullptr;
  // CAPTURE: SUMMARY: umguard: allocation-during-capture {{.*}}:[[#@LINE+1]]
  OK(cudaMallocManaged(&Values, Bytes));
}

// RUN: exits 66 %{run} ownCapture 2>&1 | FileCheck %s --check-prefix=CAPTURE
// RUN: %{run} ownCapture fixed 2>&1 | count 0
SCENARIO(ownCapture) {
  capture(Fixed ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeThreadLocal, allocate);
  allocate();
}

// RUN: exits 66 %{run} othersCapture 2>&1 | FileCheck %s --check-prefix=CAPTURE
// RUN: %{run} othersCapture fixed 2>&1 | count 0
SCENARIO(othersCapture) {
  capture(Fixed ? cudaStreamCaptureModeThreadLocal : cudaStreamCaptureModeGlobal, [] {
    std::thread(allocate).join();
  });
}

// RUN: %{run} relaxedThread 2>&1 | count 0
SCENARIO(relaxedThread) {
  capture(cudaStreamCaptureModeGlobal, [] {
    CUstreamCaptureMode Mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    OK(cuThreadExchangeStreamCaptureMode(&Mode));
    allocate();
    OK(cuThreadExchangeStreamCaptureMode(&Mode));
    EXPECT(Mode == CU_STREAM_CAPTURE_MODE_RELAXED);
  });
}

// RUN: %{run} afterMemset 2>&1 | FileCheck %s --check-prefix=MEMSET
// RUN: %umguard-run --platform=managed -- %t afterMemset 2>&1 | FileCheck %s --check-prefix=MEMSET
// RUN: exits 66 %umguard-run --strict -- %t afterMemset
// RUN: %{run} afterMemset fixed 2>&1 | count 0
SCENARIO(afterMemset) {
  int *Values = managed(1);
  OK(cudaMemset(Values, 0, Bytes));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  // MEMSET: WARNING: umguard: host-{{.*}} a memset
  // MEMSET: SUMMARY: {{.*}}:[[#@LINE+1]]
  EXPECT(Values[0] == 0);
}

// RUN: exits 66 %{run} memsetBehindKernel 2>&1 | FileCheck %s --check-prefix=BEHIND
SCENARIO(memsetBehindKernel) {
  int *Values = managed(1);
  add<<<1, N>>>(Values, 1);
  OK(cudaMemset(Values, 0, Bytes));
  // BEHIND: ERROR: umguard: host-access-while-gpu-active: {{.*}} kernel 'add'
  EXPECT(Values[0] == 0);
}
