#include "Buffer.h"
#include "partial.h"

int main() {
  const Stopwatch Timer;
  Buffer<float> Values(Count);
  fillRamp(Values.Host, Count, 0);
  Values.toDevice(Quarter);

  for (int Pass = 0; Pass < Passes; ++Pass)
    damp<<<blocksFor(Quarter), BlockSize>>>(Values.Device, Quarter);
  Values.toHost(Quarter);
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(Values.Host, Count));
}
