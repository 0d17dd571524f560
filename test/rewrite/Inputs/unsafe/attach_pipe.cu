// A kernel gets the pointer x through a pipe.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
int main() {
  cudaStream_t b; cudaStreamCreate(&b);
  int fd[2]; if (pipe(fd)) return 1;
  float *x, *y;
  cudaMallocManaged(&x, 4096 * 4);
  cudaMalloc(&y, 4096 * 4);
  scale<<<16, 256, 0, b>>>(y, 4096, 2.f);
  x[0] = 1;
  if (write(fd[1], &x, sizeof x) < 0) return 1;
  float *job; if (read(fd[0], &job, sizeof job) < 0) return 1;
  scale<<<16, 256, 0, b>>>(job, 4096, 2.f);
  cudaDeviceSynchronize();
}
