// Two numbers that are equal select one device.
//
// RUN: %umguard check --fail-on-incomplete %s

#include <cstdlib>

__global__ void work(int *p) { *p = 1; }

int main(int argc, char **argv) {
  int device = std::atoi(argv[1]), again = std::atoi(argv[2]);
  if (again != device)
    return 1;
  int *p;
  cudaSetDevice(device);
  cudaMallocManaged(&p, sizeof(int));
  cudaSetDevice(again);
  work<<<1, 1>>>(p);
}
