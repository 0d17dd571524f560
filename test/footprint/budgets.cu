// Huge kernels finish, and what was left out shows.
// RUN: print-footprints %s | FileCheck %s --match-full-lines

#define TIMES_4(X) X X X X
#define TIMES_256(X) TIMES_4(TIMES_4(TIMES_4(TIMES_4(X))))

template <int Depth> __device__ void doubling(volatile int *P) {
  if constexpr (Depth == 0) {
    *P = 0;
  } else {
    doubling<Depth - 1>(P);
    doubling<Depth - 1>(P + 1);
  }
}
__global__ void exponentialCalls(int *P) { doubling<40>(P); }
// CHECK: kernel exponentialCalls
// CHECK-NEXT: incomplete

__global__ void longIndex(int *P, int I) {
  TIMES_256(I = I * I + min(I, (int)threadIdx.x);)
  P[I] = 0;
}
// CHECK-NEXT: kernel longIndex
// CHECK-NEXT: arg0[0]: write

__global__ void nestedBounds(int *P, int I, int N) {
  TIMES_256(I = max(I / N, N - I) + min(I, N);)
  P[I] = 0;
}
// CHECK-NEXT: kernel nestedBounds
// CHECK-NEXT: arg0[0]: write

__global__ void manyGuards(int *P, int N) {
  int I = threadIdx.x;
  TIMES_256(if (I >= N) return; P[I] += 1; I += blockDim.x;)
}
// CHECK-NEXT: kernel manyGuards
// CHECK-NEXT: arg0[0]: read write [0, min(arg1[0], blockDim.x * 256) * 4)

__global__ void longPath(void **P) {
  TIMES_256(P = (void **)*P;)
  *P = nullptr;
}
// CHECK-NEXT: kernel longPath
// CHECK: incomplete
