// Diffuses heat over a square grid, between two buffers that swap roles.

#ifndef UMGUARD_KERNELS_WORKLOADS_STENCIL_H
#define UMGUARD_KERNELS_WORKLOADS_STENCIL_H

#include "Workload.h"

#include <utility>

const int Side = sized(3072, 256);
const int Cells = Side * Side;
const int Steps = sized(7001, 3);

__global__ void diffuse(float *To, const float *From, int Width, int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= Size)
    return;
  if (I < Width || I >= Size - Width)
    To[I] = From[I];
  else
    To[I] =
        0.25f * (From[I - 1] + From[I + 1] + From[I - Width] + From[I + Width]);
}

#endif
