// The GPU and the CPU take turns to change every element of one array.

#ifndef UMGUARD_KERNELS_WORKLOADS_PINGPONG_H
#define UMGUARD_KERNELS_WORKLOADS_PINGPONG_H

#include "Workload.h"

const int Count = sized(1 << 22, 1 << 16);
const int Rounds = sized(50, 3);

__global__ void advance(float *Positions, int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Size)
    Positions[I] += 17.0f;
}

inline void wrapAround(float *Positions) {
  for (int I = 0; I < Count; ++I)
    Positions[I] -= Positions[I] > 250.0f ? 250.0f : 1.0f;
}

#endif
