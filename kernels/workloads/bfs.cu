#include "bfs.h"

int main() {
  const Stopwatch Timer;
  int *Edges, *Levels, *Grew;
  CHECK(cudaMallocManaged(&Edges, Nodes * Degree * sizeof(int)));
  CHECK(cudaMallocManaged(&Levels, Nodes * sizeof(int)));
  CHECK(cudaMallocManaged(&Grew, sizeof(int)));
  makeGraph(Edges);

  double Distances = 0;
  for (int Source = 0; Source < Searches; ++Source) {
    startFrom(Levels, Source);
    int Level = 0;
    do {
      *Grew = 0;
      expand<<<blocksFor(Nodes), BlockSize>>>(Levels, Edges, Level++, Grew,
                                              Nodes);
      CHECK(cudaDeviceSynchronize());
    } while (*Grew);
    Distances += sumOf(Levels, Nodes);
  }
  printResult(Distances);

  CHECK(cudaFree(Edges));
  CHECK(cudaFree(Levels));
  CHECK(cudaFree(Grew));
}
