// Expected: prefetch `image` once; in the loop move only rows top..bottom, or nothing.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
__global__ void shift(float* image, float* old, float* change, int count, float mean) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    old[i] = image[i];
    image[i] -= change[i] = mean / 8;
  }
}
int main(int argc, char** argv) {
  const int side = 8192, top = 0, bottom = argc > 1 ? std::atoi(argv[1]) : 31;
  float *image, *old, *change;
  cudaMallocManaged(&image, sizeof(float) * side * side);
  cudaMallocManaged(&old, sizeof(float) * side * side);
  cudaMallocManaged(&change, sizeof(float) * side * side);
  for (int i = 0; i < side * side; ++i) image[i] = i % 7;
  for (int round = 0; round < 100; ++round) {
    float sum = 0;
    for (int y = top; y <= bottom; ++y)
      for (int x = 0; x < 32; ++x) sum += image[y * side + x];
    shift<<<side * side / 256, 256>>>(image, old, change, side * side, sum / 1024);
    cudaDeviceSynchronize();
  }
  cudaFree(image);
  cudaFree(old);
  cudaFree(change);
}
