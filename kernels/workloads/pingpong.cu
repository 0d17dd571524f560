#include "pingpong.h"

int main() {
  const Stopwatch Timer;
  float *Positions;
  CHECK(cudaMallocManaged(&Positions, Count * sizeof(float)));
  fillRamp(Positions, Count, 0);

  for (int Round = 0; Round < Rounds; ++Round) {
    advance<<<blocksFor(Count), BlockSize>>>(Positions, Count);
    CHECK(cudaDeviceSynchronize());
    wrapAround(Positions);
  }
  printResult(sumOf(Positions, Count));

  CHECK(cudaFree(Positions));
}
