// Streams three arrays through one kernel, many times over.

#ifndef UMGUARD_KERNELS_WORKLOADS_STREAMING_H
#define UMGUARD_KERNELS_WORKLOADS_STREAMING_H

#include "Workload.h"

const int Count = sized(1 << 23, 1 << 16);
const int Passes = sized(8000, 3);

__global__ void triad(float *A, const float *B, const float *C, int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Size)
    A[I] = 0.5f * A[I] + B[I] + 3.0f * C[I];
}

#endif
