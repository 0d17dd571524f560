// A kernel uses x through a memory resource.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <memory_resource>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
int main() {
  cudaStream_t b; cudaStreamCreate(&b);
  float *x, *y;
  cudaMallocManaged(&x, 8192 * 4);
  cudaMalloc(&y, 4096 * 4);
  scale<<<16, 256, 0, b>>>(y, 4096, 2.f);
  for (int i = 0; i < 8192; ++i) x[i] = 0;
  std::pmr::monotonic_buffer_resource arena(x, 8192 * 4);
  scale<<<16, 256, 0, b>>>(static_cast<float *>(arena.allocate(4096 * 4, 256)), 4096, 2.f);
  cudaDeviceSynchronize();
}
