// Each frame has a stream. Before a second pass, the frames move one place along.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
int main(int argc, char **argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 3;
  if (count < 1 || count > 64) return 1;
  float *frames[64] = {};
  cudaStream_t streams[64];
  for (int k = 0; k < count; ++k) {
    cudaStreamCreate(&streams[k]);
    cudaMallocManaged(&frames[k], 4096 * 4);
  }
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < 4096; ++i) frames[k][i] = 1;
    scale<<<16, 256, 0, streams[k]>>>(frames[k], 4096, 2.f);
  }
  cudaDeviceSynchronize();
  float *carry = frames[count - 1];
  for (float *&f : frames) { float *next = f; f = carry; carry = next; }
  for (int k = 0; k < count; ++k) scale<<<16, 256, 0, streams[k]>>>(frames[k], 4096, 2.f);
  cudaDeviceSynchronize();
  for (int k = 0; k < count; ++k) printf("%f\n", frames[k][0]);
}
