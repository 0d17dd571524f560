// Works on the first quarter of an array, and leaves the rest to the host.

#ifndef UMGUARD_KERNELS_WORKLOADS_PARTIAL_H
#define UMGUARD_KERNELS_WORKLOADS_PARTIAL_H

#include "Workload.h"

const int Count = sized(1 << 26, 1 << 18);
const int Quarter = Count / 4;
const int Passes = sized(2000, 2);

__global__ void damp(float *Values, int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Size)
    Values[I] = 0.75f * Values[I] + 1.0f;
}

#endif
