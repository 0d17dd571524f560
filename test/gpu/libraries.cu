// NVIDIA's libraries on managed memory. They need NVIDIA's own runtime, so
// these scenarios run on a GPU only.
// flags: --extended-lambda

#include "test/gpu/Scenario.h"

#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <thrust/sort.h>
#include <thrust/universal_vector.h>

#include <cmath>

template <typename T> static T *filled(int Count, T Value) {
  T *Values = nullptr;
  OK(cudaMallocManaged(&Values, Count * sizeof(T)));
  std::fill_n(Values, Count, Value);
  return Values;
}

static void synchronizeIfFixed() {
  if (Fixed)
    OK(cudaDeviceSynchronize());
}

SCENARIO(matrixProduct) {
  constexpr int Side = 256;
  cublasHandle_t Handle;
  OK(cublasCreate(&Handle));
  float *A = filled(Side * Side, 2.0f), *C = filled(Side * Side, 0.0f);
  const float *One = filled(1, 1.0f), Zero = 0;
  OK(cublasSgemm(Handle, CUBLAS_OP_N, CUBLAS_OP_N, Side, Side, Side, One, A,
                 Side, A, Side, &Zero, C, Side));
  synchronizeIfFixed();
  EXPECT(C[Side] == 4 * Side); // expect: host-access-while-gpu-active
}

SCENARIO(dotProductBlocksInHostMode) {
  cublasHandle_t Handle;
  OK(cublasCreate(&Handle));
  if (!Fixed)
    OK(cublasSetPointerMode(Handle, CUBLAS_POINTER_MODE_DEVICE));
  float *X = filled(N, 3.0f), *Result = filled(1, 0.0f);
  OK(cublasSdot(Handle, N, X, 1, X, 1, Result));
  EXPECT(*Result == 9 * N); // expect: host-access-while-gpu-active
}

SCENARIO(batchWithAFreedMatrix) {
  constexpr int Count = 64;
  cublasHandle_t Handle;
  OK(cublasCreate(&Handle));
  float *A = filled(N * N, 2.0f), *Gone = filled(N * N, 0.0f), *Own[2 * Count];
  for (int I = 0; I < 2 * Count; ++I)
    Own[I] = I < Count ? A : filled(N * N, 0.0f);
  if (!Fixed)
    Own[2 * Count - 1] = Gone;
  float **Tables = nullptr;
  OK(cudaMalloc(&Tables, sizeof Own));
  OK(cudaMemcpy(Tables, Own, sizeof Own, cudaMemcpyDefault));
  OK(cudaFree(Gone));
  const float One = 1, Zero = 0;
  OK(cublasSgemmBatched(Handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &One, Tables, N, Tables, N, &Zero, Tables + Count, N, Count)); // expect: use-after-free
  OK(cudaDeviceSynchronize());
  EXPECT(Own[Count][0] == 4 * N);
}

SCENARIO(fourierTransform) {
  constexpr int Points = 1 << 16;
  cufftHandle Plan;
  OK(cufftPlan1d(&Plan, Points, CUFFT_C2C, 1));
  cufftComplex *Signal = filled(Points, cufftComplex{1, 0});
  OK(cufftExecC2C(Plan, Signal, Signal, CUFFT_FORWARD));
  synchronizeIfFixed();
  EXPECT(Signal[0].x == Points); // expect: host-access-while-gpu-active
}

SCENARIO(randomNumbers) {
  curandGenerator_t Generator;
  OK(curandCreateGenerator(&Generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  float *Values = filled(N, -1.0f);
  OK(curandGenerateUniform(Generator, Values, N));
  synchronizeIfFixed();
  EXPECT(Values[N - 1] > 0); // expect: host-access-while-gpu-active
}

SCENARIO(factorisation) {
  cusolverDnHandle_t Handle;
  OK(cusolverDnCreate(&Handle));
  double *A = filled(N * N, 0.0);
  for (int I = 0; I < N; ++I)
    A[I * N + I] = 4;
  int *Info = managed(-1), Size = 0;
  const cublasFillMode_t Lower = CUBLAS_FILL_MODE_LOWER;
  OK(cusolverDnDpotrf_bufferSize(Handle, Lower, N, A, N, &Size));
  double *Scratch = filled(Size + 1, 0.0);
  OK(cusolverDnDpotrf(Handle, Lower, N, A, N, Scratch, Size, Info));
  synchronizeIfFixed();
  EXPECT(*Info == 0); // expect: host-access-while-gpu-active
  OK(cudaDeviceSynchronize());
  EXPECT(std::fabs(A[N + 1] - 2) < 1e-9);
}

SCENARIO(universalVector) {
  thrust::universal_vector<int> Values(1 << 16);
  int *Raw = thrust::raw_pointer_cast(Values.data());
  for (int I = 0; I < 1 << 16; ++I)
    Raw[I] = -I;
  thrust::sort(thrust::device, Values.begin(), Values.end());
  EXPECT(Raw[0] == 1 - (1 << 16));
  thrust::for_each(thrust::cuda::par_nosync, Raw, Raw + N,
                   [] __device__(int &Value) { Value = 7; });
  synchronizeIfFixed();
  EXPECT(Raw[0] == 7); // expect: host-access-while-gpu-active
}

SCENARIO(reduction) {
  int *Values = managed(2), *Sum = managed();
  std::size_t Size = 0;
  OK(cub::DeviceReduce::Sum(nullptr, Size, Values, Sum, N));
  OK(cub::DeviceReduce::Sum(filled(Size, '\0'), Size, Values, Sum, N));
  synchronizeIfFixed();
  EXPECT(*Sum == 2 * N); // expect: host-access-while-gpu-active
}
