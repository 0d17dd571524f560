#include "Buffer.h"
#include "readmostly.h"

int main() {
  const Stopwatch Timer;
  Buffer<float> Weights(Count), Scores(Count);
  fillRamp(Weights.Host, Count, 0);
  fillRamp(Scores.Host, Count, 1);
  Weights.adviseReadMostly();
  Weights.toDevice();
  Scores.toDevice();

  for (int Round = 0; Round < Rounds; ++Round) {
    const float Gain = Count / sumOf(Weights.Host, Count - Round);
    weigh<<<blocksFor(Count), BlockSize>>>(Scores.Device, Weights.Device, Gain,
                                           Count);
    CHECK(cudaDeviceSynchronize());
  }
  Scores.toHost();
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(Scores.Host, Count));
}
