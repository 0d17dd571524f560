// The story that a finding tells.
// RUN: not umguard check %s | FileCheck %s
#include "Inputs/prelude.h"

static int first(const int *values) {
  // CHECK: :[[@LINE+1]]:10: error: host reads 'values' while 'work' may be running
  return values[0];
}

int otherStream() {
  int *counts;
  cudaStream_t compute, copy;
  cudaStreamCreate(&compute);
  cudaStreamCreate(&copy);
  // CHECK: :[[@LINE+1]]:3: note: 'counts' is allocated here
  cudaMallocManaged(&counts, 64);
  // CHECK: :[[@LINE+1]]:3: note: 'work' is launched here, on stream 'compute'
  work<<<1, 1, 0, compute>>>(counts);
  // CHECK: :[[@LINE+1]]:3: note: 'cudaStreamSynchronize' waits for stream 'copy', but 'work' runs on stream 'compute'
  cudaStreamSynchronize(copy);
  // CHECK-NOT: never touches
  // CHECK: :[[@LINE+1]]:10: note: 'first' is called here
  return first(counts);
}

void untouchedBuffer() {
  int *scratch;
  cudaMallocManaged(&scratch, 64);
  idle<<<1, 1>>>();
  cudaGetLastError();
  scratch[0] = 1;
  cudaDeviceSynchronize();
  // CHECK: :[[@LINE-2]]:14: error: host writes 'scratch' while 'idle' may be running
  // CHECK: :[[@LINE-4]]:3: note: 'cudaGetLastError' checks the launch, but does not wait
  // CHECK: :[[@LINE-6]]:3: note: 'idle' never touches 'scratch'
  // CHECK: :[[@LINE-4]]:3: note: this waits for it, but only after the access
}

void earlyEvent() {
  int *late = managed();
  cudaEvent_t done = event();
  cudaEventRecord(done);
  work<<<1, 1>>>(late);
  // CHECK: :[[@LINE+1]]:3: note: 'cudaEventSynchronize' waits only for work that was queued before the event was recorded
  cudaEventSynchronize(done);
  late[0] = 1;
}

void statusInMember() {
  struct {
    cudaError_t err;
    int *weights;
  } model;
  model.err = cudaMallocManaged(&model.weights, 64);
  idle<<<1, 1>>>();
  // CHECK: :[[@LINE+1]]:20: error: host writes 'weights'
  model.weights[0] = 1;
}
