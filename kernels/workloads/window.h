// Between launches that change a whole image, the CPU reads one corner of it.

#ifndef UMGUARD_KERNELS_WORKLOADS_WINDOW_H
#define UMGUARD_KERNELS_WORKLOADS_WINDOW_H

#include "Workload.h"

constexpr int Width = 1024;
constexpr int Corner = 16;
const int Count = Width * sized(1 << 14, 1 << 9);
const int Rounds = sized(50, 3);

__global__ void darken(float *Image, int Size, float Amount) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Size)
    Image[I] -= Amount;
}

inline float meanOfCorner(const float *Image) {
  float Sum = 0;
  for (int Y = 0; Y < Corner; ++Y)
    for (int X = 0; X < Corner; ++X)
      Sum += Image[Y * Width + X];
  return Sum / (Corner * Corner);
}

#endif
