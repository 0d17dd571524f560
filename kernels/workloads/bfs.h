// Searches a random graph breadth first, from several sources in turn.

#ifndef UMGUARD_KERNELS_WORKLOADS_BFS_H
#define UMGUARD_KERNELS_WORKLOADS_BFS_H

#include "Workload.h"

constexpr int Degree = 8;
const int Nodes = sized(1 << 22, 1 << 14);
const int Searches = sized(12, 2);

/// Indexes `Levels` indirectly.
__global__ void expand(int *Levels, const int *Edges, int Level, int *Grew,
                       int Size) {
  const int Node = blockIdx.x * blockDim.x + threadIdx.x;
  if (Node >= Size || Levels[Node] != Level)
    return;
  for (int Edge = Node * Degree; Edge < (Node + 1) * Degree; ++Edge)
    if (Levels[Edges[Edge]] < 0) {
      Levels[Edges[Edge]] = Level + 1;
      *Grew = 1;
    }
}

inline void makeGraph(int *Edges) {
  unsigned long long State = 1;
  for (int Edge = 0; Edge < Nodes * Degree; ++Edge) {
    State = State * 6364136223846793005ULL + 1442695040888963407ULL;
    Edges[Edge] = static_cast<unsigned>(State >> 33) % Nodes;
  }
}

inline void startFrom(int *Levels, int Source) {
  for (int Node = 0; Node < Nodes; ++Node)
    Levels[Node] = Node == Source ? 0 : -1;
}

#endif
