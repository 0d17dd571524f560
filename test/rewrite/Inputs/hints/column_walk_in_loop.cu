// Expected: one prefetch of all of `grid` in front of the loop, none inside it.
#include <cuda_runtime.h>
#include <cstdio>
constexpr int kSide = 2048;
__global__ void halve_column(float* grid, int column) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < kSide) grid[row * kSide + column] *= 0.5f;
}
int main() {
  float* grid;
  cudaMallocManaged(&grid, sizeof(float) * kSide * kSide);
  for (int i = 0; i < kSide * kSide; ++i) grid[i] = i % 7;
  for (int column = 0; column < kSide; ++column) halve_column<<<kSide / 256, 256>>>(grid, column);
  cudaDeviceSynchronize();
  double total = 0;
  for (int i = 0; i < kSide * kSide; ++i) total += grid[i];
  std::printf("%f\n", total);
  cudaFree(grid);
}
