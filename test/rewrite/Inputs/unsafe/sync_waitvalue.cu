#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
// The stream waits on a flag that the CPU sets after the access.
#include <cuda.h>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
int main() {
  cudaStream_t s; cudaStreamCreate(&s);
  float *x; unsigned *gate;
  cudaMallocManaged(&x, 4096 * 4);
  cudaHostAlloc(&gate, 4, cudaHostAllocMapped); *gate = 0;
  cuStreamWaitValue32(s, (CUdeviceptr)gate, 1, CU_STREAM_WAIT_VALUE_EQ);
  scale<<<16, 256, 0, s>>>(x, 4096, 2.f);
  x[0] = 1;
  *gate = 1;
  cudaStreamSynchronize(s);
}
