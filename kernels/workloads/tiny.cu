#include "tiny.h"

int main() {
  const Stopwatch Timer;
  int *Counters;
  CHECK(cudaMallocManaged(&Counters, BlockSize * sizeof(int)));
  fillRamp(Counters, BlockSize, 0);

  double Seen = 0;
  for (int Batch = 0; Batch < Batches; ++Batch) {
    for (int Launch = 0; Launch < BatchSize; ++Launch)
      tick<<<1, BlockSize>>>(Counters);
    CHECK(cudaDeviceSynchronize());
    Seen += Counters[Batch % BlockSize];
  }
  printResult(Seen);

  CHECK(cudaFree(Counters));
}
