#include "readmostly.h"

int main() {
  const Stopwatch Timer;
  float *Weights, *Scores;
  CHECK(cudaMallocManaged(&Weights, Count * sizeof(float)));
  CHECK(cudaMallocManaged(&Scores, Count * sizeof(float)));
  fillRamp(Weights, Count, 0);
  fillRamp(Scores, Count, 1);

  for (int Round = 0; Round < Rounds; ++Round) {
    const float Gain = Count / sumOf(Weights, Count - Round);
    weigh<<<blocksFor(Count), BlockSize>>>(Scores, Weights, Gain, Count);
    CHECK(cudaDeviceSynchronize());
  }
  printResult(sumOf(Scores, Count));

  CHECK(cudaFree(Weights));
  CHECK(cudaFree(Scores));
}
