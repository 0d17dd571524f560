// Expected: bring `positions` back once in each frame, after the kernel.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
__global__ void pick(float* picked, const float* positions, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) picked[i] = positions[count - 1 - i];
}
int main(int argc, char** argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 1 << 20;
  float *positions, *picked;
  cudaMallocManaged(&positions, sizeof(float) * count);
  cudaMallocManaged(&picked, sizeof(float) * count);
  for (int i = 0; i < count; ++i) positions[i] = i % 7;
  for (int frame = 0; frame < 10; ++frame) {
    for (int i = 0; i < count; ++i) positions[i] += 1;
    pick<<<(count + 255) / 256, 256>>>(picked, positions, count);
    cudaDeviceSynchronize();
    for (int i = 0; i < count; ++i) positions[i] = picked[i];
  }
  std::printf("%f\n", positions[0]);
}
