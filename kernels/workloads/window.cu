#include "window.h"

int main() {
  const Stopwatch Timer;
  float *Image;
  CHECK(cudaMallocManaged(&Image, Count * sizeof(float)));
  fillRamp(Image, Count, 0);

  for (int Round = 0; Round < Rounds; ++Round) {
    const float Mean = meanOfCorner(Image);
    darken<<<blocksFor(Count), BlockSize>>>(Image, Count, Mean / 8);
    CHECK(cudaDeviceSynchronize());
  }
  printResult(sumOf(Image, Count));

  CHECK(cudaFree(Image));
}
