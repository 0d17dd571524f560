// Launches a kernel that does almost nothing, and looks in now and then.

#ifndef UMGUARD_KERNELS_WORKLOADS_TINY_H
#define UMGUARD_KERNELS_WORKLOADS_TINY_H

#include "Workload.h"

const int Batches = sized(600, 4);
const int BatchSize = sized(100, 10);

__global__ void tick(int *Counters) { Counters[threadIdx.x] += threadIdx.x; }

#endif
