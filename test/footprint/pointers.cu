// Which pointers a kernel dereferences, and whether the list is complete.
// RUN: print-footprints %s | FileCheck %s --match-full-lines \
// RUN:   --implicit-check-not={{.}}

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstring>

struct Empty {};
struct View {
  float *Data;
  const char *Name;
  int Size;
  __device__ float &operator[](int I) const { return Data[I]; }
};
struct Planes {
  float *Plane[3];
  int Size;
};
struct Node {
  int Value;
  Node *Next;
};

__global__ void unusedPointer(Empty, float *Unused, float *Out) {
  Out[0] = Unused != nullptr;
}
// CHECK: kernel unusedPointer
// CHECK-NEXT: arg2[0]: write [0, 4)

__global__ void byValue(View V) { V[1] = 0; }
// CHECK: kernel byValue
// CHECK-NEXT: arg0[0]: write [4, 8)

__global__ void byReference(const View &V) { V[0] = V.Size; }
// CHECK: kernel byReference
// CHECK-NEXT: arg0[0]: read [0, 20)
// CHECK-NEXT: arg0[0][0]: write [0, 4)

__global__ void changedParameter(View V, float *Other) {
  V.Data = Other;
  V[0] = 1;
}
// CHECK: kernel changedParameter
// CHECK-NEXT: arg1[0]: write [0, 4)

__device__ float plane(Planes P, int I) { return P.Plane[I][P.Size]; }
__global__ void arrayInParameter(Planes P, float *Out) {
  *Out = plane(P, threadIdx.x);
}
// CHECK: kernel arrayInParameter
// CHECK-NEXT: arg0[8k+0]: read [arg0[24] * 4, (arg0[24] + 1) * 4)
// CHECK-NEXT: arg1[0]: write [0, 4)

__global__ void rows(float **Rows) { Rows[blockIdx.x][0] = 0; }
// CHECK: kernel rows
// CHECK-NEXT: arg0[0]: read [0, gridDim.x * 8)
// CHECK-NEXT: arg0[0][8k+0]: write [0, 4)

__global__ void oneFieldOfEach(View *Views) { Views[threadIdx.x][0] = 0; }
// CHECK: kernel oneFieldOfEach
// CHECK-NEXT: arg0[0]: read [0, (blockDim.x * 3 - 2) * 8)
// CHECK-NEXT: arg0[0][24k+0]: write [0, 4)

__global__ void localCopy(const View *From) {
  View Copy;
  memcpy(&Copy, From, sizeof Copy);
  Copy[0] = 0;
}
// CHECK: kernel localCopy
// CHECK-NEXT: arg0[0]: read [0, 24)
// CHECK-NEXT: arg0[0][0]: write [0, 4)

__global__ void localArray(float *A, float *B, float *C) {
  float *Choices[] = {A, B};
  *Choices[threadIdx.x] = *C;
}
// CHECK: kernel localArray
// CHECK-NEXT: arg0[0]: write [0, 4)
// CHECK-NEXT: arg1[0]: write [0, 4)
// CHECK-NEXT: arg2[0]: read [0, 4)

__global__ void localArrayOfCopies(View A, View B) {
  View Choices[] = {A, B};
  Choices[threadIdx.x][0] = 0;
}
// CHECK: kernel localArrayOfCopies
// CHECK-NEXT: arg0[0]: write [0, 4)
// CHECK-NEXT: arg1[0]: write [0, 4)

__global__ void throughShared(float *A) {
  __shared__ float *Slot;
  if (threadIdx.x == 0)
    Slot = A;
  __syncthreads();
  *Slot = 0;
}
// CHECK: kernel throughShared
// CHECK-NEXT: arg0[0]: write [0, 4)

__global__ void throughInteger(char *Base, std::size_t Offset,
                               std::uintptr_t Handle) {
  const auto Address = reinterpret_cast<std::uintptr_t>(Base) + Offset;
  *reinterpret_cast<int *>((Address + 15) & ~15UL) =
      *reinterpret_cast<int *>(Handle);
}
// CHECK: kernel throughInteger
// CHECK-NEXT: arg0[0]: write
// CHECK-NEXT: arg2[0]: read [0, 4)

__global__ void throughShuffle(float *A) {
  *(float *)__shfl_sync(~0U, (unsigned long long)A, 0) = 0;
}
// CHECK: kernel throughShuffle
// CHECK-NEXT: arg0[0]: write

__global__ void bumpAllocator(char **Next) {
  *(char *)atomicAdd((unsigned long long *)Next, 16) = 0;
}
// CHECK: kernel bumpAllocator
// CHECK-NEXT: arg0[0]: read write [0, 8)
// CHECK-NEXT: arg0[0][0]: write indirect

__global__ void swapped(float *A, float *B, int Steps) {
  for (int I = 0; I < Steps; ++I) {
    *B = *A;
    float *Old = A;
    A = B;
    B = Old;
  }
}
// CHECK: kernel swapped
// CHECK-NEXT: arg0[0]: read write [0, 4)
// CHECK-NEXT: arg1[0]: read write [0, 4)

template <typename Body> __global__ void forEach(Body Run) { Run(0); }
// CHECK: kernel forEach
// CHECK-NEXT: arg0[8]: read [0, 4)
// CHECK-NEXT: arg0[16]: write [0, 4)

void launchLambda(float *In, float *Out, float *Unused) {
  forEach<<<1, 1>>>([Unused, In, Out] __device__(int I) { Out[I] = In[I]; });
}

__managed__ int Counter;
__managed__ float *Table;
__device__ int Storage[2];
__device__ int *Preset = Storage;
__constant__ float *Weights;
__global__ void variables() { Table[0] = Weights[0] * ++Counter; }
// CHECK: kernel variables
// CHECK-NEXT: Counter: read write [0, 4)
// CHECK-NEXT: Table: read [0, 8)
// CHECK-NEXT: Table[0]: write [0, 4)
// CHECK-NEXT: Weights: read [0, 8)
// CHECK-NEXT: Weights[0]: read [0, 4)

__global__ void initializedPointer() { *Preset = 1; }
// CHECK: kernel initializedPointer
// CHECK-NEXT: Preset: read [0, 8)
// CHECK-NEXT: Preset[0]: write [0, 4)
// CHECK-NEXT: Storage: write [0, 4)

__global__ void atomics(int *Sum, int *Lock, const int *In) {
  atomicAdd(Sum, __ldg(In));
  atomicCAS(Lock, 0, 1);
}
// CHECK: kernel atomics
// CHECK-NEXT: arg0[0]: read write [0, 4)
// CHECK-NEXT: arg1[0]: read write [0, 4)
// CHECK-NEXT: arg2[0]: read [0, 4)

__global__ void bulk(char *To, const char *From, char *Zeroed, int N) {
  memcpy(To, From, N);
  memset(Zeroed, 0, 8);
}
// CHECK: kernel bulk
// CHECK-NEXT: arg0[0]: write [0, arg3[0])
// CHECK-NEXT: arg1[0]: read [0, arg3[0])
// CHECK-NEXT: arg2[0]: write [0, 8)

__global__ void math(float *Sine, float *Cosine) { sincosf(1, Sine, Cosine); }
// CHECK: kernel math
// CHECK-NEXT: arg0[0]: write
// CHECK-NEXT: arg1[0]: write

__global__ void ptx(const float4 *In, float *Out, float *Hinted) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(Hinted));
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0;\n"
               "@p st.global.f32 [%0+4], %1; }" ::"l"(Out),
               "f"(__ldcs(In).x), "r"(threadIdx.x));
}
// CHECK: kernel ptx
// CHECK-NEXT: arg0[0]: read [0, 16)
// CHECK-NEXT: arg1[0]: write

__global__ void prints(const char *Text, int *Address) {
  assert(Address);
  printf("100%% %p %-*s\n", Address, 8, Text);
}
// CHECK: kernel prints
// CHECK-NEXT: arg0[0]: read

__device__ void setOne(int *P) { *P = 1; }
__device__ void apply(void (*Function)(int *), int *P) { Function(P); }
__global__ void knownCallback(int *P) { apply(setOne, P); }
// CHECK: kernel knownCallback
// CHECK-NEXT: arg0[0]: write [0, 4)

__global__ void publishes(View *Out, float *Data) { Out->Data = Data; }
// CHECK: kernel publishes
// CHECK-NEXT: arg0[0]: write [0, 8)
// CHECK-NEXT: stores pointers

// What follows cannot be followed to the end.

__global__ void linkedList(Node *List, int *Sum) {
  for (; List; List = List->Next)
    *Sum += List->Value;
}
// CHECK: kernel linkedList
// CHECK-NEXT: arg0[0]: read
// CHECK-NEXT: arg0[0][8]: read
// CHECK-NEXT: arg1[0]: read write
// CHECK-NEXT: incomplete

__device__ int depth(Node *N) { return N ? 1 + depth(N->Next) : 0; }
__global__ void recursion(Node *List) { List->Value = depth(List); }
// CHECK: kernel recursion
// CHECK-NEXT: arg0[0]: read write
// CHECK-NEXT: arg0[0][8]: read
// CHECK-NEXT: incomplete

__global__ void unknownCallback(void (*Function)(int *), int *P) {
  Function(P);
}
// CHECK: kernel unknownCallback
// CHECK-NEXT: incomplete

__device__ void elsewhere(int *);
__global__ void noBody(int *P) { elsewhere(P); }
// CHECK: kernel noBody
// CHECK-NEXT: incomplete

__global__ void forged(unsigned Low, unsigned High) {
  *(int *)((std::uintptr_t)High << 32 | Low) = 0;
}
// CHECK: kernel forged
// CHECK-NEXT: incomplete

__global__ void copiedInPieces(const int *Words) {
  View Copy;
  for (int I = 0; I < 6; ++I)
    reinterpret_cast<int *>(&Copy)[I] = Words[I];
  Copy[0] = 0;
}
// CHECK: kernel copiedInPieces
// CHECK-NEXT: arg0[0]: read
// CHECK-NEXT: incomplete

__global__ void ptxAddressInRegister(int *P) {
  asm volatile("{ .reg .u64 a; mov.u64 a, %0; st.u32 [a], 0; }" ::"l"(P));
}
// CHECK: kernel ptxAddressInRegister
// CHECK-NEXT: incomplete

__global__ void readsBackPointer(View *A, View *B, float *Data) {
  A->Data = Data;
  (*B)[0] = 0;
}
// CHECK: kernel readsBackPointer
// CHECK-NEXT: arg0[0]: write
// CHECK-NEXT: arg1[0]: read
// CHECK-NEXT: arg1[0][0]: write
// CHECK-NEXT: stores pointers
// CHECK-NEXT: incomplete

__global__ void texture(cudaTextureObject_t Image, float *Out) {
  *Out = tex1Dfetch<float>(Image, 0);
}
// CHECK: kernel texture
// CHECK-NEXT: arg1[0]: write
// CHECK-NEXT: incomplete
