// Expected: a cudaDeviceSynchronize() after the launch. The kernel's loop ends on a __shared__ flag, which no CPU can write.
#include <cuda_runtime.h>
#include <cstdio>
__managed__ bool changed;
__device__ int owner[256];
__device__ int wanted[256];
__global__ void claim() {
  __shared__ bool again;
  do {
    __syncthreads();
    if (threadIdx.x == 0) again = false;
    __syncthreads();
    const int slot = wanted[threadIdx.x];
    if (!owner[slot] && !atomicExch(&owner[slot], 1)) again = changed = true;
    __syncthreads();
  } while (again);
}
int main() {
  do {
    changed = false;
    claim<<<1, 256>>>();
  } while (changed);
  std::puts("done");
}
