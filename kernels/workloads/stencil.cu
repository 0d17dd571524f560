#include "stencil.h"

int main() {
  const Stopwatch Timer;
  float *Current, *Next;
  CHECK(cudaMallocManaged(&Current, Cells * sizeof(float)));
  CHECK(cudaMallocManaged(&Next, Cells * sizeof(float)));
  fillRamp(Current, Cells, 0);

  for (int Step = 0; Step < Steps; ++Step) {
    diffuse<<<blocksFor(Cells), BlockSize>>>(Next, Current, Side, Cells);
    std::swap(Current, Next);
  }
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(Current, Cells));

  CHECK(cudaFree(Current));
  CHECK(cudaFree(Next));
}
