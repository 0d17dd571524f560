#include "objects.h"

int main() {
  const Stopwatch Timer;
  Particle **All;
  CHECK(cudaMallocManaged(&All, Count * sizeof(Particle *)));
  for (int I = 0; I < Count; ++I) {
    CHECK(cudaMallocManaged(&All[I], sizeof(Particle)));
    *All[I] = {double(I % 251), 0, {}};
  }

  double Sum = 0;
  for (int Step = 0; Step < Steps; ++Step) {
    advance<<<blocksFor(Count), BlockSize>>>(All, Count);
    CHECK(cudaDeviceSynchronize());
    for (int I = 0; I < Count; ++I)
      Sum += steer(*All[I]);
  }
  printResult(Sum);

  for (int I = 0; I < Count; ++I)
    CHECK(cudaFree(All[I]));
  CHECK(cudaFree(All));
}
