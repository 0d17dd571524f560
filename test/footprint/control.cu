// Reads that a kernel waits on, and accesses that its arguments can turn off.
// RUN: print-footprints %s | FileCheck %s --match-full-lines \
// RUN:   --implicit-check-not={{.}}

__global__ void spins(volatile int *Flag, volatile int *Data) {
  while (*Flag == 0)
    *Data += 1;
}
// CHECK: kernel spins
// CHECK-NEXT: arg0[0]: read [0, 4) polls
// CHECK-NEXT: arg1[0]: read write [0, 4)

__global__ void spinsAtomically(int *Flag) {
  bool Done = false;
  while (!Done) {
    if (atomicAdd(Flag, 0) != 0)
      Done = true;
    __syncthreads();
  }
}
// CHECK: kernel spinsAtomically
// CHECK-NEXT: arg0[0]: read write [0, 4) polls

__global__ void oneThreadSpinsForAll(volatile int *Flag) {
  __shared__ bool Stop;
  do {
    if (threadIdx.x == 0)
      Stop = *Flag;
    __syncthreads();
  } while (!Stop);
}
// CHECK: kernel oneThreadSpinsForAll
// CHECK-NEXT: arg0[0]: read [0, 4) polls

__global__ void countsWithoutWaiting(int *Next, int *Out) {
  for (int I = 0; I < 8; ++I)
    if (atomicAdd(Next, 1) == 0)
      *Out = I;
}
// CHECK: kernel countsWithoutWaiting
// CHECK-NEXT: arg0[0]: read write [0, 4)
// CHECK-NEXT: arg1[0]: write [0, 4)

__global__ void ifPresent(float *Out, const float *Bias) {
  if (Bias)
    *Out = *Bias;
}
// CHECK: kernel ifPresent
// CHECK-NEXT: arg0[0]: write [0, 4) optional
// CHECK-NEXT: arg1[0]: read [0, 4){{$}}

__global__ void ifFlagAndBound(float *Out, bool Flag, int N) {
  if (threadIdx.x < N && Flag)
    *Out = 0;
}
// CHECK: kernel ifFlagAndBound
// CHECK-NEXT: arg0[0]: write [0, 4) optional

__global__ void byMode(int Mode, float *Always, float *Sometimes) {
  switch (Mode) {
  case 1:
    *Always = 1;
    break;
  case 2:
    *Always = *Sometimes;
    break;
  default:
    *Always = 3;
  }
}
// CHECK: kernel byMode
// CHECK-NEXT: arg1[0]: write [0, 4)
// CHECK-NEXT: arg2[0]: read [0, 4) optional

__global__ void chosenBuffer(bool Flag, float *A, float *B) {
  *(Flag ? A : B) = 0;
}
// CHECK: kernel chosenBuffer
// CHECK-NEXT: arg1[0]: write [0, 4) optional
// CHECK-NEXT: arg2[0]: write [0, 4) optional

__global__ void emptyInputIsABound(float *Out, int N) {
  if (N == 0)
    return;
  if (threadIdx.x < N)
    *Out = 0;
}
// CHECK: kernel emptyInputIsABound
// CHECK-NEXT: arg0[0]: write [0, 4)
