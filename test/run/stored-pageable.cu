// A device that reaches the heap gives no fault for a stored pointer to it.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -o %t
// DEFINE: %{run} = %umguard-run --fail-on-incomplete -- %t
// DEFINE: %{reaching} = env STANDIN_PAGEABLE_ACCESS=1
// DEFINE: %{scenario} =
// DEFINE: %{check} = \
// DEFINE:   %{reaching} exits 66 %{run} %{scenario} 2>&1 | FileCheck %s --check-prefix=USED \
// DEFINE:     --implicit-check-not="not checked" && \
// DEFINE:   %{reaching} %{run} %{scenario} fixed 2>&1 | count 0
// USED: ERROR: umguard: gpu-access-to-pageable: a pointer reached through {{.*}} points to {{heap|stack|pageable host}} memory

#include "test/gpu/Scenario.h"

#include <new>
#include <thread>

struct Model {
  int Settings[256];
  int *Weights;
  /// No kernel uses it.
  int *HostCopy = new int[N];
};

__global__ void train(Model *Of) { Of->Weights[threadIdx.x] += 1; }

template <typename T> static T *managedArray(std::size_t Count = 1) {
  void *Bytes = nullptr;
  OK(cudaMallocManaged(&Bytes, Count * sizeof(T)));
  return new (Bytes) T[Count];
}
static int *weights() { return Fixed ? managed() : new int[N]; }

// REDEFINE: %{scenario} = lateMember
// RUN: %{check}
SCENARIO(lateMember) {
  Model *M = managedArray<Model>();
  for (int Round = 0; Round < 20; ++Round) {
    M->Weights = Round < 19 ? managed() : weights();
    train<<<1, N>>>(M);
    OK(cudaDeviceSynchronize());
  }
}

// REDEFINE: %{scenario} = shallowCopy
// RUN: %{check}
SCENARIO(shallowCopy) {
  int OnStack[N] = {};
  Model Host, *Device = nullptr;
  Host.Weights = OnStack;
  if (Fixed)
    OK(cudaMalloc(&Host.Weights, Bytes));
  OK(cudaMalloc(&Device, sizeof Host));
  OK(cudaMemcpy(Device, &Host, sizeof Host, cudaMemcpyHostToDevice));
  train<<<1, N>>>(Device);
  OK(cudaDeviceSynchronize());
}

// The memory is mapped after the first search, by another thread's allocator.
// REDEFINE: %{scenario} = newMapping
// RUN: %{check}
SCENARIO(newMapping) {
  Model *M = managedArray<Model>();
  M->Weights = managed();
  train<<<1, N>>>(M);
  OK(cudaDeviceSynchronize());
  std::thread([&] { M->Weights = weights(); }).join();
  train<<<1, N>>>(M);
  OK(cudaDeviceSynchronize());
}

// REDEFINE: %{scenario} = oneRow
// RUN: %{check}
__global__ void firstColumn(int *To, int **Rows) { To[threadIdx.x % N] = *Rows[threadIdx.x]; }
SCENARIO(oneRow) {
  int **Rows = managedArray<int *>(128);
  for (int Row = 0; Row < 128; ++Row)
    Rows[Row] = Row == 100 ? weights() : managed();
  firstColumn<<<1, 128>>>(managed(), Rows);
  OK(cudaDeviceSynchronize());
}

// REDEFINE: %{scenario} = storedByKernel
// RUN: %{check}
__global__ void link(Model *To, int *Weights) { To->Weights = Weights; }
SCENARIO(storedByKernel) {
  Model *M = managedArray<Model>();
  M->HostCopy = nullptr;
  M->Weights = managed();
  int *Later = weights();
  train<<<1, N>>>(M);
  link<<<1, 1>>>(M, Later);
  OK(cudaDeviceSynchronize());
  train<<<1, N>>>(M);
  OK(cudaDeviceSynchronize());
}

// Registered memory lies in the heap, beside memory that is not.
// REDEFINE: %{scenario} = registered
// RUN: %{check}
SCENARIO(registered) {
  Model *M = managedArray<Model>();
  M->Weights = static_cast<int *>(std::aligned_alloc(4096, 4096));
  if (Fixed)
    OK(cudaHostRegister(M->Weights, 4096, cudaHostRegisterMapped));
  train<<<1, N>>>(M);
  OK(cudaDeviceSynchronize());
}

// RUN: %{reaching} exits 2 %{run} storedByPendingKernel 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: %{reaching} %{run} storedByPendingKernel fixed 2>&1 | count 0
// OPEN: not checked: {{.*}}whether a pointer reached through argument 1 of kernel 'train' is used, which points to pageable memory
SCENARIO(storedByPendingKernel) {
  Model *M = managedArray<Model>();
  M->HostCopy = nullptr;
  link<<<1, 1>>>(M, weights());
  train<<<1, N>>>(M);
  OK(cudaDeviceSynchronize());
}

// Neither pairs of numbers nor tables of virtual functions count.
// RUN: %{reaching} %{run} lookAlikes 2>&1 | count 0
struct Shape {
  virtual ~Shape() = default;
  int Numbers[4096];
  int *Values;
};
__global__ void gather(Shape *From) { From->Values[From->Numbers[threadIdx.x] % N] = 1; }
SCENARIO(lookAlikes) {
  Shape *S = managedArray<Shape>();
  S->Values = managed();
  for (int I = 0; I < 4096; ++I)
    S->Numbers[I] = I;
  for (int Round = 0; Round < 3; ++Round)
    gather<<<1, N>>>(S);
  OK(cudaDeviceSynchronize());
}
