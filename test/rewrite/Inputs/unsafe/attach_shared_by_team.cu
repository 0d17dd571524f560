// Each 64 threads of a team share a stream, and all of them read one table.
#include <omp.h>
__global__ void look(const int *table, int *sum) { atomicAdd(sum, *table); }
int main() {
  cudaStream_t streams[2], other;
  cudaStreamCreate(&streams[0]);
  cudaStreamCreate(&streams[1]);
  cudaStreamCreate(&other);
  int *table, *sum;
  cudaMallocManaged(&table, 4);
  cudaMalloc(&sum, 4);
  look<<<1, 1, 0, other>>>(sum, sum);
  *table = 1;
#pragma omp parallel num_threads(128)
  look<<<1, 1, 0, streams[omp_get_thread_num() / 64]>>>(table, sum);
  cudaDeviceSynchronize();
}
