// A sort may give the kernel the other buffer, so the wait is one for a race.
// RUN: %umguard rewrite --passes=sync %s | FileCheck %s
// CHECK: {{^\+}}  cudaDeviceSynchronize();

#include <cstdlib>

struct Job {
  int Rank, *Data;
};
__global__ void bump(int *Data) { ++*Data; }

int main() {
  int *Late, *Early;
  cudaMallocManaged(&Late, 4);
  cudaMallocManaged(&Early, 4);
  Job Jobs[] = {{2, Late}, {1, Early}};
  qsort(Jobs, 2, sizeof(Job), [](const void *A, const void *B) {
    return ((const Job *)A)->Rank - ((const Job *)B)->Rank;
  });
  bump<<<1, 1>>>(Jobs[0].Data);
  return *Early;
}
