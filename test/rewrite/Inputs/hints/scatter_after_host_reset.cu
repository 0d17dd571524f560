// Expected: prefetch `parent` to the GPU after each reset: the CPU has just rewritten all of it, and the kernel reaches all of it.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstring>
__global__ void adopt(int* parent, const int* next, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) parent[next[i]] = i;
}
int main() {
  const int count = 1 << 22;
  int *parent, *next;
  cudaMallocManaged(&parent, sizeof(int) * count);
  cudaMallocManaged(&next, sizeof(int) * count);
  for (int i = 0; i < count; ++i) next[i] = (i + 4099) % count;
  for (int search = 0; search < 3; ++search) {
    std::memset(parent, 0xff, sizeof(int) * count);
    adopt<<<count / 256, 256>>>(parent, next, count);
    cudaDeviceSynchronize();
  }
  std::printf("%d\n", parent[0]);
}
