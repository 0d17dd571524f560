// The CPU reads one row of a large buffer, from its end to its start.
#include <cstdlib>
__global__ void solve(float *rhs, int size) { rhs[blockIdx.x * size + threadIdx.x] = 1; }
int main(int, char **argv) {
  const int size = atoi(argv[1]);
  float *rhs, sum = 0;
  cudaMallocManaged(&rhs, sizeof(float) * size * size);
  solve<<<size, size>>>(rhs, size);
  cudaDeviceSynchronize();
  for (int i = 0; i < size; ++i) sum += rhs[size - i - 1];
  return sum > 0;
}
