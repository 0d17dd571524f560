// Many small objects, each allocated alone, that both sides change at each
// step.

#ifndef UMGUARD_KERNELS_WORKLOADS_OBJECTS_H
#define UMGUARD_KERNELS_WORKLOADS_OBJECTS_H

#include "Workload.h"

const int Count = sized(20000, 300);
const int Steps = sized(20, 2);

struct Particle {
  double Position, Velocity, Other[6];
};

__global__ void advance(Particle **All, int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Size)
    All[I]->Position += All[I]->Velocity;
}

/// Returns the position.
inline double steer(Particle &Each) {
  Each.Velocity += Each.Position < 100 ? 1 : -1;
  return Each.Position;
}

#endif
