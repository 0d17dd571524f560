#include "Buffer.h"
#include "tiny.h"

int main() {
  const Stopwatch Timer;
  Buffer<int> Counters(BlockSize);
  fillRamp(Counters.Host, BlockSize, 0);
  Counters.toDevice();

  double Seen = 0;
  for (int Batch = 0; Batch < Batches; ++Batch) {
    for (int Launch = 0; Launch < BatchSize; ++Launch)
      tick<<<1, BlockSize>>>(Counters.Device);
    Counters.toHost();
    CHECK(cudaDeviceSynchronize());
    Seen += Counters.Host[Batch % BlockSize];
  }
  printResult(Seen);
}
