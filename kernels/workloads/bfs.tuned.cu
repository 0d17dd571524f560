#include "Buffer.h"
#include "bfs.h"

int main() {
  const Stopwatch Timer;
  Buffer<int> Edges(Nodes * Degree), Levels(Nodes), Grew(1);
  makeGraph(Edges.Host);
  Edges.toDevice();

  double Distances = 0;
  for (int Source = 0; Source < Searches; ++Source) {
    startFrom(Levels.Host, Source);
    Levels.toDevice();
    int Level = 0;
    do {
      *Grew.Host = 0;
      Grew.toDevice();
      expand<<<blocksFor(Nodes), BlockSize>>>(Levels.Device, Edges.Device,
                                              Level++, Grew.Device, Nodes);
      Grew.toHost();
      CHECK(cudaDeviceSynchronize());
    } while (*Grew.Host);
    Levels.toHost();
    CHECK(cudaDeviceSynchronize());
    Distances += sumOf(Levels.Host, Nodes);
  }
  printResult(Distances);
}
