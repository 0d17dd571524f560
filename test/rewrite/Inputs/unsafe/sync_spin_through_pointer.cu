// A kernel calls a chosen routine that waits for a pinned flag. The CPU writes a managed value and then raises the flag.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
__device__ void await(volatile int *go) { while (!*go) {} }
__device__ void skip(volatile int *) {}
__device__ void (*const routines[])(volatile int *) = {skip, await};
__global__ void serve(int which, volatile int *go, float *out) { routines[which](go); *out = 1; }
int main(int argc, char **) {
  int *go; cudaMallocHost(&go, sizeof(int)); *go = 0;
  float *v; cudaMallocManaged(&v, 2 * sizeof(float));
  serve<<<1, 1>>>(argc, go, v);
  v[1] = 2;
  *(volatile int *)go = 1;
  cudaDeviceSynchronize();
  printf("%f\n", v[0] + v[1]);
}
