// Each launch changes one column of a matrix, and so touches all of its pages.

#ifndef UMGUARD_KERNELS_WORKLOADS_COLUMNS_H
#define UMGUARD_KERNELS_WORKLOADS_COLUMNS_H

#include "Workload.h"

const int Rows = sized(1 << 11, 1 << 10);
const int Columns = sized(1 << 11, 1 << 6);

__global__ void halveColumn(float *Grid, int Height, int Width, int Column) {
  const int Row = blockIdx.x * blockDim.x + threadIdx.x;
  if (Row < Height)
    Grid[Row * Width + Column] *= 0.5f;
}

#endif
