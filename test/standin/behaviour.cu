// The tests of the runtime prove little unless the stand-in computes what a GPU
// does, and is as unforgiving.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -o %t
// RUN: %t arithmetic
// RUN: %t callsAndVariables
// RUN: %t threadsCooperate
// RUN: env STANDIN_LATENCY_MS=100000 %t workIsDeferred
// RUN: %t hostFunctionCannotCallCuda
// RUN: %t syncSpoilsCapture
// RUN: %t kernelCannotReachPageableMemory
// RUN: exits 139 %t hostCannotReachDeviceMemory
// RUN: %t accessWhileActive
// RUN: env STANDIN_CONCURRENT_ACCESS=0 exits 139 %t accessWhileActive
// RUN: env STANDIN_CONCURRENT_ACCESS=0 %t accessWhileActive fixed
// RUN: env STANDIN_FORBID_MANAGED=1 exits 99 %t accessWhileActive 2>&1 | FileCheck %s
// CHECK: stand-in CUDA: real managed memory reached the driver

#include "test/gpu/Scenario.h"

#include <cmath>
#include <thread>

struct Results {
  long long Whole[12];
  double Real[4];
};

__host__ __device__ Results compute(int A, unsigned B, long long C, float X) {
  return {{A / 7, A % 7, B / 9, C / A, A >> 3, B >> 3, (B << 9) | (B >> 23),
           A * static_cast<long long>(B), static_cast<signed char>(A),
           static_cast<int>(X), A < 0 && B > 5 ? C : ~C, (C >> 5 & 0xff) ^ B},
          {X / 3, sqrtf(fabsf(X)), floor(X * 0.5), static_cast<double>(C)}};
}

__global__ void computeThere(Results *Out, int A, unsigned B, long long C, float X) {
  *Out = compute(A, B, C, X);
}

SCENARIO(arithmetic) {
  auto *Out = reinterpret_cast<Results *>(managed());
  for (const int A : {-100003, -1, 5, 2147483647}) {
    const unsigned B = A * 2654435761U;
    const long long C = A * -987654321LL;
    computeThere<<<1, 1>>>(Out, A, B, C, A / 16.0f);
    OK(cudaDeviceSynchronize());
    const Results Here = compute(A, B, C, A / 16.0f);
    EXPECT(std::memcmp(Out, &Here, sizeof Here) == 0);
  }
}

__constant__ int Primes[] = {2, 3, 5, 7};
__device__ const int *Third = &Primes[2];

__device__ __noinline__ int2 fibonacci(int Index) {
  if (Index == 0)
    return {0, 1};
  const int2 Before = fibonacci(Index - 1);
  return {Before.y, Before.x + Before.y};
}

__global__ void lookUp(int *Values) {
  int Local[N];
  for (int I = 0; I < N; ++I)
    Local[I] = fibonacci(I).x;
  Values[0] = Local[Values[0]] * Primes[Values[1] % 4] + *Third;
}

SCENARIO(callsAndVariables) {
  int *Values = managed(11);
  lookUp<<<1, 1>>>(Values);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 89 * 7 + 5);
}

__global__ void reduce(int *Values) {
  extern __shared__ int Mirror[];
  const int Me = threadIdx.y * blockDim.x + threadIdx.x;
  Mirror[Me] = Me;
  __syncthreads();
  int Sum = Mirror[63 - Me] * (Me < 32);
  for (int Distance = 16; Distance > 0; Distance /= 2)
    Sum += __shfl_xor_sync(~0U, Sum, Distance);
  const int Odd = __popc(__ballot_sync(~0U, Me % 2));
  if (Me % 32 == 0)
    atomicAdd(&Values[blockIdx.y], Sum + Odd);
}

SCENARIO(threadsCooperate) {
  int *Values = managed();
  reduce<<<dim3(3, 2), dim3(8, 8), 64 * sizeof(int)>>>(Values);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[1] == 3 * ((32 + 63) * 16 + 32) && Values[2] == 0);
}

SCENARIO(workIsDeferred) {
  int *First = managed(), *Second = managed();
  const cudaStream_t Awaited = newStream(), Other = newStream();
  add<<<1, N, 0, Other>>>(Second, 1);
  add<<<1, N, 0, Awaited>>>(First, 1);
  OK(cudaStreamSynchronize(Awaited));
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT(First[0] == 1 && Second[0] == 0);
  EXPECT(cudaStreamQuery(Other) == cudaErrorNotReady);
}

SCENARIO(hostFunctionCannotCallCuda) {
  static cudaError_t Inside = cudaSuccess;
  OK(cudaLaunchHostFunc(nullptr, [](void *) { Inside = cudaStreamQuery(nullptr); }, nullptr));
  OK(cudaDeviceSynchronize());
  EXPECT(Inside == cudaErrorNotPermitted);
}

SCENARIO(syncSpoilsCapture) {
  const cudaStream_t Stream = newStream();
  cudaGraph_t Graph;
  OK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  EXPECT(cudaDeviceSynchronize() == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(Stream, &Graph) == cudaErrorStreamCaptureInvalidated);
}

SCENARIO(kernelCannotReachPageableMemory) {
  int Values[N] = {};
  add<<<1, N>>>(Values, 1);
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

SCENARIO(hostCannotReachDeviceMemory) {
  int *Values = nullptr;
  OK(cudaMalloc(&Values, Bytes));
  Values[0] = 1;
}

SCENARIO(accessWhileActive) {
  int *Used = managed(), *Other = managed();
  add<<<1, N>>>(Used, 1);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  Other[0] = 1;
}
