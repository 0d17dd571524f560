#include "Buffer.h"
#include "columns.h"

int main() {
  const Stopwatch Timer;
  Buffer<float> Grid(Rows * Columns);
  fillRamp(Grid.Host, Rows * Columns, 0);

  Grid.toDevice();
  for (int Column = 0; Column < Columns; ++Column)
    halveColumn<<<blocksFor(Rows), BlockSize>>>(Grid.Device, Rows, Columns,
                                                Column);
  Grid.toHost();
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(Grid.Host, Rows * Columns));
}
