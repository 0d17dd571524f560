// Expected: prefetchToDevice({in, out}) and moveToHost(out): the whole allocations, so no size is spelt.
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>
#ifndef SIDE
#define SIDE 512
#endif
__global__ void twice(float* out, const float* in) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < SIDE && y < SIDE) out[y * SIDE + x] = 2 * in[y * SIDE + x];
}
void run(float* out, const float* in) {
  dim3 block(16, 16);
  dim3 grid(std::ceil(float(SIDE) / block.x), std::ceil(float(SIDE) / block.y));
  twice<<<grid, block>>>(out, in);
  cudaDeviceSynchronize();
}
int main() {
  float *in, *out;
  cudaMallocManaged(&in, sizeof(float) * SIDE * SIDE);
  cudaMallocManaged(&out, sizeof(float) * SIDE * SIDE);
  for (int i = 0; i < SIDE * SIDE; ++i) in[i] = i % 7;
  run(out, in);
  double total = 0;
  for (int y = 0; y < SIDE; ++y)
    for (int x = 0; x < SIDE; ++x) total += out[y * SIDE + x];
  std::printf("%f\n", total);
  cudaFree(in);
  cudaFree(out);
}
