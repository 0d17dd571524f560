#include "Buffer.h"
#include "stencil.h"

int main() {
  const Stopwatch Timer;
  Buffer<float> Even(Cells), Odd(Cells), *Current = &Even, *Next = &Odd;
  fillRamp(Current->Host, Cells, 0);
  Current->toDevice();
  Next->placeOnDevice();

  for (int Step = 0; Step < Steps; ++Step) {
    diffuse<<<blocksFor(Cells), BlockSize>>>(Next->Device, Current->Device,
                                             Side, Cells);
    std::swap(Current, Next);
  }
  Current->toHost();
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(Current->Host, Cells));
}
