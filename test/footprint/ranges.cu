// The bytes that a kernel touches, as an expression of its launch.
// RUN: print-footprints %s | FileCheck %s --match-full-lines \
// RUN:   --implicit-check-not={{.}}

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ int threads() { return gridDim.x * blockDim.x; }

struct Span {
  float *Data;
  int Size;
};

__global__ void unguarded(float *A) { A[thread()] += 1; }
// CHECK: kernel unguarded
// CHECK-NEXT: arg0[0]: read write [0, gridDim.x * blockDim.x * 4)

__global__ void guarded(float *A, int N) {
  if (thread() < N)
    A[thread()] += 1;
}
// CHECK: kernel guarded
// CHECK-NEXT: arg0[0]: read write [0, min(arg1[0], gridDim.x * blockDim.x) * 4)

__device__ bool outside(int I, int N) { return I < 1 || I >= N - 1; }
__global__ void stencil(const float *In, float *Out, int N) {
  const int I = thread();
  if (outside(I, N))
    return;
  Out[I] = In[I - 1] + In[I] + In[I + 1];
}
// CHECK: kernel stencil
// CHECK-NEXT: arg0[0]: read [0, min(arg2[0], gridDim.x * blockDim.x + 1) * 4)
// CHECK-NEXT: arg1[0]: write [4, min(arg2[0] - 1, gridDim.x * blockDim.x) * 4) overwrites

__global__ void clampedStencil(const float *In, float *Out, int N) {
  const int I = thread();
  if (I < N)
    Out[I] += In[max(I - 1, 0)] + In[I + 1 < N ? I + 1 : N - 1];
}
// CHECK: kernel clampedStencil
// CHECK-NEXT: arg0[0]: read [min(0, min(1, arg2[0] - 1)) * 4, max(max(min(arg2[0] - 2, gridDim.x * blockDim.x - 2), 0) + 1, arg2[0]) * 4)
// CHECK-NEXT: arg1[0]: read write [0, min(arg2[0], gridDim.x * blockDim.x) * 4)

__global__ void gridStride(double *A, size_t N) {
  for (size_t I = thread(); I < N; I += threads())
    A[I] *= 2;
}
// CHECK: kernel gridStride
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] * 8)

__global__ void quarter(float *A, int N) {
  for (int I = thread(); I < N / 4; I += threads())
    A[I] *= 2;
}
// CHECK: kernel quarter
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] / 4 * 4)

__global__ void chunk(float *A, int Offset, int Count) {
  if (thread() < Count)
    A[Offset + thread()] += 1;
}
// CHECK: kernel chunk
// CHECK-NEXT: arg0[0]: read write [arg1[0] * 4, min(arg2[0] + arg1[0], gridDim.x * blockDim.x + arg1[0]) * 4)

__global__ void sizeInObject(Span *S) {
  for (int I = thread(); I < S->Size; I += threads())
    S->Data[I] += 1;
}
// CHECK: kernel sizeInObject
// CHECK-NEXT: arg0[0]: read [0, 12)
// CHECK-NEXT: arg0[0][0]: read write [0, arg0[0][8] * 4)

__global__ void sizeThatChanges(Span *S) {
  for (int I = 0; I < S->Size; ++I) {
    S->Data[I] += 1;
    S->Size += S->Data[I] > 0;
  }
}
// CHECK: kernel sizeThatChanges
// CHECK-NEXT: arg0[0]: read write [0, 12)
// CHECK-NEXT: arg0[0][0]: read write

__global__ void image(char *Pixels, int Width, int Height) {
  for (int Y = row(); Y < Height; Y += gridDim.y * blockDim.y)
    for (int X = thread(); X < Width; X += threads())
      Pixels[Y * Width + X] += 1;
}
// CHECK: kernel image
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] * arg2[0])

__global__ void matrixVector(const float *M, const float *X, float *Y, int Rows,
                             int Columns) {
  if (thread() >= Rows)
    return;
  float Sum = 0;
  for (int K = 0; K < Columns; ++K)
    Sum += M[thread() * Columns + K] * X[K];
  Y[thread()] = Sum;
}
// CHECK: kernel matrixVector
// CHECK-NEXT: arg0[0]: read [0, min(arg3[0] * arg4[0], arg4[0] * gridDim.x * blockDim.x) * 4)
// CHECK-NEXT: arg1[0]: read [0, arg4[0] * 4)
// CHECK-NEXT: arg2[0]: write [0, min(arg3[0], gridDim.x * blockDim.x) * 4) overwrites

__global__ void perBlock(float *Sums) {
  if (threadIdx.x == 0)
    Sums[blockIdx.x] += 1;
}
// CHECK: kernel perBlock
// CHECK-NEXT: arg0[0]: read write [0, gridDim.x * 4)

__global__ void pointerLoop(float *A, int N) {
  for (float *P = A, *End = A + N; P < End; ++P)
    *P += 1;
}
// CHECK: kernel pointerLoop
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] * 4 + 3)

__global__ void iteratorLoop(float *A, int N) {
  for (float *P = A; P != A + N; ++P)
    *P += 1;
}
// CHECK: kernel iteratorLoop
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] * 4)

__global__ void endMayBeMissed(float *A, int Stop) {
  for (int I = 0; I != Stop; ++I)
    if (--A[I] < 0)
      break;
}
// CHECK: kernel endMayBeMissed
// CHECK-NEXT: arg0[0]: read write

__global__ void backwards(float *A, int N) {
  for (int I = N - 1; I >= 0; --I)
    A[I] += 1;
}
// CHECK: kernel backwards
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] * 4)

__global__ void strideOfEitherSign(float *A, int Stride) {
  A[(int)threadIdx.x * Stride] += 1;
}
// CHECK: kernel strideOfEitherSign
// CHECK-NEXT: arg0[0]: read write [(max(arg1[0] * -1, 0) - blockDim.x * max(arg1[0] * -1, 0)) * 4, (blockDim.x * max(arg1[0], 0) + 1 - max(arg1[0], 0)) * 4)

__global__ void wrapsOnPurpose(float *A, unsigned N) {
  if (threadIdx.x - 1 >= N)
    A[threadIdx.x] += 1;
}
// CHECK: kernel wrapsOnPurpose
// CHECK-NEXT: arg0[0]: read write [0, blockDim.x * 4)

__global__ void failsUnsignedTest(float *A, int Shift, unsigned N) {
  if (threadIdx.x + Shift >= N)
    A[threadIdx.x] += 1;
}
// CHECK: kernel failsUnsignedTest
// CHECK-NEXT: arg0[0]: read write [0, blockDim.x * 4)

__global__ void hashed(int *Table, unsigned Size) {
  Table[thread() * 2654435761U % Size] += 1;
}
// CHECK: kernel hashed
// CHECK-NEXT: arg0[0]: read write [0, arg1[0] * 4)

__global__ void histogram(const unsigned char *In, int *Bins) {
  atomicAdd(&Bins[In[threadIdx.x]], 1);
}
// CHECK: kernel histogram
// CHECK-NEXT: arg0[0]: read [0, blockDim.x)
// CHECK-NEXT: arg1[0]: read write [0, 1024) indirect

__global__ void gather(const int *Index, const float *In, float *Out) {
  Out[threadIdx.x] = In[Index[threadIdx.x]];
}
// CHECK: kernel gather
// CHECK-NEXT: arg0[0]: read [0, blockDim.x * 4)
// CHECK-NEXT: arg1[0]: read indirect
// CHECK-NEXT: arg2[0]: write [0, blockDim.x * 4)

__global__ void gatherRows(const int *Index, const float *In, float *Out,
                           int Width) {
  for (int K = 0; K < Width; ++K)
    *Out += In[Index[threadIdx.x] * Width + K];
}
// CHECK: kernel gatherRows
// CHECK-NEXT: arg0[0]: read [0, blockDim.x * 4)
// CHECK-NEXT: arg1[0]: read indirect
// CHECK-NEXT: arg2[0]: read write [0, 4)

__global__ void compressedRows(const int *Start, const int *Column,
                               const float *X, float *Y) {
  const int First = Start[threadIdx.x];
  for (int J = 0; J < Start[threadIdx.x + 1] - First; ++J)
    Y[threadIdx.x] += X[Column[First + J]] + Y[Column[First + J]];
}
// CHECK: kernel compressedRows
// CHECK-NEXT: arg0[0]: read [0, (blockDim.x + 1) * 4)
// CHECK-NEXT: arg1[0]: read
// CHECK-NEXT: arg2[0]: read indirect
// CHECK-NEXT: arg3[0]: read write
