#include "partial.h"

int main() {
  const Stopwatch Timer;
  float *Values;
  CHECK(cudaMallocManaged(&Values, Count * sizeof(float)));
  fillRamp(Values, Count, 0);

  for (int Pass = 0; Pass < Passes; ++Pass)
    damp<<<blocksFor(Quarter), BlockSize>>>(Values, Quarter);
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(Values, Count));

  CHECK(cudaFree(Values));
}
