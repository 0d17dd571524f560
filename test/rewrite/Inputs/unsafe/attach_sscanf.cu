// A kernel gets the pointer x through text.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
int main() {
  cudaStream_t b; cudaStreamCreate(&b);
  float *x, *y;
  cudaMallocManaged(&x, 4096 * 4);
  cudaMalloc(&y, 4096 * 4);
  scale<<<16, 256, 0, b>>>(y, 4096, 2.f);
  x[0] = 1;
  char option[64]; snprintf(option, sizeof option, "input=%p", (void *)x);
  void *job; sscanf(option, "input=%p", &job);
  scale<<<16, 256, 0, b>>>((float *)job, 4096, 2.f);
  cudaDeviceSynchronize();
}
