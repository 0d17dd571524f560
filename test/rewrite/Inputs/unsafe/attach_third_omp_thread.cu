// Fills two planes beside a kernel. Then three OpenMP threads scale one buffer each.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
int main() {
  float *red, *green, *blue;
  cudaMalloc(&red, 4096 * 4);
  cudaMalloc(&green, 4096 * 4);
  cudaMallocManaged(&blue, 4096 * 4);
  scale<<<16, 256>>>(red, 4096, 2.f);
  for (int i = 0; i < 4096; ++i) blue[i] = 1;
  float *planes[] = {red, green, blue};
#pragma omp parallel num_threads(3)
  scale<<<16, 256>>>(planes[omp_get_thread_num()], 4096, 2.f);
  cudaDeviceSynchronize();
  printf("%f\n", blue[0]);
}
