// The toolkit's device libraries leave a footprint complete.
// REQUIRES: nvcc
// RUN: print-footprints %s | FileCheck %s --match-full-lines \
// RUN:   --implicit-check-not={{.}}

#include <cooperative_groups.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

namespace cg = cooperative_groups;

__global__ void gridBarrier(float *A, int N) {
  const cg::grid_group Grid = cg::this_grid();
  for (int I = Grid.thread_rank(); I < N; I += Grid.size())
    A[I] += cg::tiled_partition<32>(cg::this_thread_block()).shfl_down(1.F, 1);
  Grid.sync();
}
// CHECK: kernel gridBarrier
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] * 4)

__global__ void blockSum(const int *In, int *Sum) {
  using Load = cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_TRANSPOSE>;
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Load::TempStorage LoadSpace;
  __shared__ Reduce::TempStorage ReduceSpace;
  int Items[4];
  Load(LoadSpace).Load(In, Items);
  atomicAdd(Sum, Reduce(ReduceSpace).Sum(Items));
}
// CHECK: kernel blockSum
// CHECK-NEXT: arg0[0]: read [0, (blockDim.x + 384) * 4)
// CHECK-NEXT: arg1[0]: read write [0, 4)

__global__ void waitsOnAtomic(cuda::atomic<int> *Flag) {
  while (Flag->load(cuda::memory_order_acquire) == 0) {
  }
}
// CHECK: kernel waitsOnAtomic
// CHECK-NEXT: arg0[0]: read [0, 4) polls
