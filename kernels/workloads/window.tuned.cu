#include "Buffer.h"
#include "window.h"

int main() {
  const Stopwatch Timer;
  Buffer<float> Image(Count);
  fillRamp(Image.Host, Count, 0);

  for (int Round = 0; Round < Rounds; ++Round) {
    const float Mean = meanOfCorner(Image.Host);
    Image.toDevice(Round == 0 ? Count : Corner * Width);
    darken<<<blocksFor(Count), BlockSize>>>(Image.Device, Count, Mean / 8);
    Image.toHost(Round + 1 == Rounds ? Count : Corner * Width);
    CHECK(cudaDeviceSynchronize());
  }
  printResult(sumOf(Image.Host, Count));
}
