// `overwrites` lets a rewrite discard data, so it must appear only with proof.
// RUN: print-footprints %s | FileCheck %s --match-full-lines \
// RUN:   --implicit-check-not={{.}}

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int threads() { return gridDim.x * blockDim.x; }

__global__ void fill(float *A, int N) {
  if (thread() < N)
    A[thread()] = 0;
}
// CHECK: kernel fill
// CHECK-NEXT: arg0[0]: write [0, min(arg1[0], gridDim.x * blockDim.x) * 4) overwrites

__global__ void fillByStrides(float *A, size_t N) {
  for (size_t I = thread(); I < N; I += threads())
    A[I] = 0;
}
// CHECK: kernel fillByStrides
// CHECK-NEXT: arg0[0]: write [0, arg1[0] * 4) overwrites

__global__ void bothBranches(float *A, int N) {
  if (thread() >= N)
    return;
  if (thread() % 2)
    A[thread()] = sinf(N);
  else
    A[thread()] = cosf(N);
}
// CHECK: kernel bothBranches
// CHECK-NEXT: arg0[0]: write [0, min(arg1[0], gridDim.x * blockDim.x) * 4) overwrites

__global__ void everyField(float3 *A) { A[thread()] = make_float3(1, 2, 3); }
// CHECK: kernel everyField
// CHECK-NEXT: arg0[0]: write [0, gridDim.x * blockDim.x * 12) overwrites

// None of these overwrites its range.

__global__ void oneField(float2 *A) { A[thread()].x = 0; }
// CHECK: kernel oneField
// CHECK-NEXT: arg0[0]: write [0, (gridDim.x * blockDim.x * 2 - 1) * 4)

__global__ void everyOther(float *A) { A[2 * thread()] = 0; }
// CHECK: kernel everyOther
// CHECK-NEXT: arg0[0]: write [0, (gridDim.x * blockDim.x * 2 - 1) * 4)

__global__ void onlyOdd(float *A) {
  if (thread() % 2)
    A[thread()] = 0;
}
// CHECK: kernel onlyOdd
// CHECK-NEXT: arg0[0]: write [0, gridDim.x * blockDim.x * 4)

__global__ void onlyFirstThread(float *A) {
  if (threadIdx.x < 1)
    A[thread()] = 0;
}
// CHECK: kernel onlyFirstThread
// CHECK-NEXT: arg0[0]: write [0, (gridDim.x * blockDim.x + 1 - blockDim.x) * 4)

__global__ void ifAsked(float *A, bool Asked) {
  if (Asked)
    A[thread()] = 0;
}
// CHECK: kernel ifAsked
// CHECK-NEXT: arg0[0]: write [0, gridDim.x * blockDim.x * 4) optional

__global__ void eitherBuffer(float *A, float *B) {
  (threadIdx.x % 2 ? A : B)[thread()] = 0;
}
// CHECK: kernel eitherBuffer
// CHECK-NEXT: arg0[0]: write [0, gridDim.x * blockDim.x * 4)
// CHECK-NEXT: arg1[0]: write [0, gridDim.x * blockDim.x * 4)

__global__ void stopsEarly(float *A, int N) {
  for (int I = thread(); I < N; I += threads()) {
    A[I] = 0;
    if (I % 7 == 0)
      break;
  }
}
// CHECK: kernel stopsEarly
// CHECK-NEXT: arg0[0]: write [0, arg1[0] * 4)

__global__ void skipsSome(float *A, int N) {
  for (int I = thread(); I < N; I += threads())
    if (I % 7)
      A[I] = 0;
}
// CHECK: kernel skipsSome
// CHECK-NEXT: arg0[0]: write [0, arg1[0] * 4)

__global__ void strideTooLong(float *A, int N) {
  for (int I = thread(); I < N; I += 2 * threads())
    A[I] = 0;
}
// CHECK: kernel strideTooLong
// CHECK-NEXT: arg0[0]: write [0, arg1[0] * 4)

__global__ void loopMayNotRun(float *A, int Steps) {
  for (int Step = 0; Step < Steps; ++Step)
    A[thread()] = Step;
}
// CHECK: kernel loopMayNotRun
// CHECK-NEXT: arg0[0]: write [0, gridDim.x * blockDim.x * 4)

__global__ void exitsInPtx(float *A) {
  if (threadIdx.x % 2)
    asm volatile("exit;");
  A[thread()] = 0;
}
// CHECK: kernel exitsInPtx
// CHECK-NEXT: arg0[0]: write [0, gridDim.x * blockDim.x * 4)

__global__ void readsNeighbour(float *A) {
  A[thread()] = 1;
  __syncthreads();
  A[thread()] = A[0];
}
// CHECK: kernel readsNeighbour
// CHECK-NEXT: arg0[0]: reread write [0, gridDim.x * blockDim.x * 4)
