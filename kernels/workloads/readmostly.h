// Both sides keep reading a table of weights that neither changes.

#ifndef UMGUARD_KERNELS_WORKLOADS_READMOSTLY_H
#define UMGUARD_KERNELS_WORKLOADS_READMOSTLY_H

#include "Workload.h"

const int Count = sized(1 << 23, 1 << 16);
const int Rounds = sized(20, 4);

__global__ void weigh(float *Scores, const float *Weights, float Gain,
                      int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Size)
    Scores[I] += Gain * Weights[I];
}

#endif
