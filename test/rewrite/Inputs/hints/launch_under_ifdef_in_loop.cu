// Expected: one batched prefetch in front of the loop, under the same #ifdef.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#define ON_GPU
__global__ void spread(float* left, float* right, float* middle, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) left[i] = right[i] = middle[i] = i;
}
int main(int argc, char** argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 1 << 20;
  float *left, *right, *middle;
#ifdef ON_GPU
  cudaMallocManaged(&left, sizeof(float) * count);
  cudaMallocManaged(&right, sizeof(float) * count);
  cudaMallocManaged(&middle, sizeof(float) * count);
#endif
  for (int round = 0; round < 10; ++round) {
#ifdef ON_GPU
    spread<<<(count + 255) / 256, 256>>>(left, right, middle, count);
#endif
  }
  cudaDeviceSynchronize();
}
