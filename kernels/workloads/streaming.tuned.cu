#include "Buffer.h"
#include "streaming.h"

int main() {
  const Stopwatch Timer;
  Buffer<float> A(Count), B(Count), C(Count);
  fillRamp(A.Host, Count, 0);
  fillRamp(B.Host, Count, 1);
  fillRamp(C.Host, Count, 2);
  A.toDevice();
  B.toDevice();
  C.toDevice();

  for (int Pass = 0; Pass < Passes; ++Pass)
    triad<<<blocksFor(Count), BlockSize>>>(A.Device, B.Device, C.Device, Count);
  A.toHost();
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(A.Host, Count));
}
