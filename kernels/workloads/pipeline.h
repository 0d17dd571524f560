// Scrambles frames on four streams, while the host reads and refills them.

#ifndef UMGUARD_KERNELS_WORKLOADS_PIPELINE_H
#define UMGUARD_KERNELS_WORKLOADS_PIPELINE_H

#include "Workload.h"

constexpr int Lanes = 4;
const int Pixels = sized(1 << 19, 1 << 15);
const int Rounds = sized(60, 2);
const int Mixes = sized(4000, 2);

__global__ void scramble(unsigned *Frame, int Times, int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= Size)
    return;
  unsigned Pixel = Frame[I];
  for (int Time = 0; Time < Times; ++Time)
    Pixel = (Pixel ^ Pixel >> 7) * 2654435761U + 1;
  Frame[I] = Pixel >> 24;
}

#endif
