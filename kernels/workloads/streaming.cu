#include "streaming.h"

int main() {
  const Stopwatch Timer;
  float *A, *B, *C;
  CHECK(cudaMallocManaged(&A, Count * sizeof(float)));
  CHECK(cudaMallocManaged(&B, Count * sizeof(float)));
  CHECK(cudaMallocManaged(&C, Count * sizeof(float)));
  fillRamp(A, Count, 0);
  fillRamp(B, Count, 1);
  fillRamp(C, Count, 2);

  for (int Pass = 0; Pass < Passes; ++Pass)
    triad<<<blocksFor(Count), BlockSize>>>(A, B, C, Count);
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(A, Count));

  CHECK(cudaFree(A));
  CHECK(cudaFree(B));
  CHECK(cudaFree(C));
}
