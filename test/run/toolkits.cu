// Programs built with toolkits that are newer than the runtime, or very old.
//
// RUN: standin-nvcc -std=c++17 -I%root -I%root/runtime/include %s -lcuda -Xlinker=-z,lazy -o %t
// DEFINE: %{run} = env STANDIN_VERSION=99000 %umguard-run --fail-on-incomplete --

#include "test/gpu/Scenario.h"

#include <cuda.h>

#include <csignal>
#include <dlfcn.h>

template <typename... Args> static auto lookUp(const char *Name, int Version) {
  void *Found = nullptr;
  OK(cuGetProcAddress(Name, &Found, Version, 0, nullptr));
  EXPECT(Found);
  return reinterpret_cast<CUresult (*)(Args...)>(Found);
}

// RUN: %{run} %t hostFunctionOf13_1 2>&1 | count 0
SCENARIO(hostFunctionOf13_1) {
  int *Values = managed();
  add<<<1, N>>>(Values, 2);
  OK((lookUp<CUstream, CUhostFn, void *, unsigned>("cuLaunchHostFunc", 13020)(
      nullptr, [](void *Data) { *static_cast<int *>(Data) *= 3; }, Values, 0)));
  // A function that has not changed keeps its hook.
  OK(lookUp<CUstream>("cuStreamSynchronize", 99000)(nullptr));
  EXPECT(Values[0] == 6);
}

// RUN: %{run} %t unknownFunctions fixed 2>&1 | count 0
// RUN: exits 2 %{run} %t unknownFunctions 2>&1 | FileCheck %s --implicit-check-not=false
SCENARIO(unknownFunctions) {
  managed();
  const auto Query = lookUp<int *, CUstream>("cuStreamQuery", 99000);
  const auto Sum =
      reinterpret_cast<CUresult (*)(double *, int, int, int, int, int, int, int, int, int, float)>(
          dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuSum"));
  if (Fixed)
    return;
  int Answer = 0;
  double Total = 0;
  // CHECK: not checked: cuStreamQuery of CUDA 99.0, which {{.*}}toolkits.cu:[[#@LINE+1]]
  OK(Query(&Answer, nullptr));
  // CHECK: not checked: cuSum, which {{.*}}toolkits.cu:[[#@LINE+1]]
  OK(Sum(&Total, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5F));
  EXPECT(Answer == 99 && Total == 45.5);
}

// RUN: %{run} %t linkedDirectly fixed 2>&1 | count 0
// RUN: exits 2 %{run} %t linkedDirectly 2>&1 | FileCheck %s --check-prefix=LINKED
// LINKED: not checked: cuStreamQuery_v99, which 'toolkits.cu.tmp' links
extern "C" CUresult cuStreamQuery_v99(int *, CUstream);
SCENARIO(linkedDirectly) {
  managed();
  int Answer = 0;
  if (!Fixed)
    OK(cuStreamQuery_v99(&Answer, nullptr));
}

// RUN: exits 2 %{run} %t linkedAndKilled 2>&1 | FileCheck %s --check-prefix=LINKED
SCENARIO(linkedAndKilled) {
  linkedDirectly();
  std::raise(SIGKILL);
}

// hints.h as CUDA 11.2 sees it, which cannot ask cudart for a driver function.
static std::size_t Prefetched = 0;
static cudaError_t oldPrefetch(const void *, std::size_t Size, int, cudaStream_t) {
  Prefetched += Size;
  return cudaSuccess;
}
static cudaError_t oldAdvise(const void *, std::size_t, cudaMemoryAdvise, int) {
  return cudaSuccess;
}
#undef CUDART_VERSION
#define CUDART_VERSION 11020
#define cudaMemPrefetchAsync oldPrefetch
#define cudaMemAdvise oldAdvise
#include "umguard/hints.h"

// RUN: %umguard-run --platform=managed -- %t hintsOf11_2
SCENARIO(hintsOf11_2) {
  char *Data = nullptr;
  OK(cudaMallocManaged(&Data, 1 << 20));
  umguard::prefetchToDevice(Data + 100);
  EXPECT(Prefetched == 1 << 20);
}
