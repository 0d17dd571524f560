// Fills a table while a kernel runs on other memory. A start-up hook in extra.cu scales the table on the GPU.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
float *table;
void (*afterFill)();
int main() {
  float *work; cudaMalloc(&work, 4096 * 4);
  cudaMallocManaged(&table, 4096 * 4);
  scale<<<16, 256>>>(work, 4096, 2.f);
  for (int i = 0; i < 4096; ++i) table[i] = 1;
  if (afterFill) afterFill();
  cudaDeviceSynchronize();
  printf("%f\n", table[0]);
}
