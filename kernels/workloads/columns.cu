#include "columns.h"

int main() {
  const Stopwatch Timer;
  float *Grid;
  CHECK(cudaMallocManaged(&Grid, Rows * Columns * sizeof(float)));
  fillRamp(Grid, Rows * Columns, 0);

  for (int Column = 0; Column < Columns; ++Column)
    halveColumn<<<blocksFor(Rows), BlockSize>>>(Grid, Rows, Columns, Column);
  CHECK(cudaDeviceSynchronize());
  printResult(sumOf(Grid, Rows * Columns));

  CHECK(cudaFree(Grid));
}
