// qsort may move 'second' to the job that the kernel gets.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
struct Job { int cost; float *data; cudaStream_t stream; };
static int byCost(const void *l, const void *r) { return ((const Job *)l)->cost - ((const Job *)r)->cost; }
int main(int, char **argv) {
  cudaStream_t b; cudaStreamCreate(&b);
  float *first, *second;
  cudaMallocManaged(&first, 4096 * 4);
  cudaMallocManaged(&second, 4096 * 4);
  float *y; cudaMalloc(&y, 4096 * 4);
  scale<<<16, 256, 0, b>>>(y, 4096, 2.f);
  second[0] = 1;
  Job jobs[2] = {{atoi(argv[1]), first}, {atoi(argv[2]), second}};
  qsort(jobs, 2, sizeof(Job), byCost);
  scale<<<16, 256, 0, b>>>(jobs[0].data, 4096, 2.f);
  cudaDeviceSynchronize();
}
