// Whoever moves the objects by hand keeps them in one array.

#include "Buffer.h"
#include "objects.h"

int main() {
  const Stopwatch Timer;
  Buffer<Particle> Pool(Count);
  Buffer<Particle *> All(Count);
  for (int I = 0; I < Count; ++I) {
    Pool.Host[I] = {double(I % 251), 0, {}};
    All.Host[I] = Pool.Device + I;
  }
  All.toDevice();

  double Sum = 0;
  for (int Step = 0; Step < Steps; ++Step) {
    Pool.toDevice();
    advance<<<blocksFor(Count), BlockSize>>>(All.Device, Count);
    Pool.toHost();
    CHECK(cudaDeviceSynchronize());
    for (int I = 0; I < Count; ++I)
      Sum += steer(Pool.Host[I]);
  }
  printResult(Sum);
}
