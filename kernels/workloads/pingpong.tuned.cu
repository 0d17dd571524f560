#include "Buffer.h"
#include "pingpong.h"

int main() {
  const Stopwatch Timer;
  Buffer<float> Positions(Count);
  fillRamp(Positions.Host, Count, 0);

  for (int Round = 0; Round < Rounds; ++Round) {
    Positions.toDevice();
    advance<<<blocksFor(Count), BlockSize>>>(Positions.Device, Count);
    Positions.toHost();
    CHECK(cudaDeviceSynchronize());
    wrapAround(Positions.Host);
  }
  printResult(sumOf(Positions.Host, Count));
}
