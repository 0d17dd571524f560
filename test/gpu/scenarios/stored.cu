// Pointers that kernels store for each other. test/run/stored.cu has the many
// ways; these depend on what a real toolkit and driver make of variables.

#include "test/gpu/Scenario.h"

#include <thread>

namespace {
__device__ int *Hidden;
}

__device__ int *&local() {
  static int *Kept;
  return Kept;
}

__global__ void keepInVariable(int *Values) { Hidden = Values; }
__global__ void fillFromVariable() { Hidden[threadIdx.x] = 7; }
__global__ void keepInLocal(int *Values) { local() = Values; }
__global__ void fillFromLocal() { local()[threadIdx.x] = 7; }
__global__ void keepIn(int **Slot, int *Values) { *Slot = Values; }
__global__ void fillFrom(int **Slot) { (*Slot)[threadIdx.x] = 7; }

static void letKernelsRun() { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }

SCENARIO(raceThroughAVariable) { // platform: managed
  int *Values = managed();
  keepInVariable<<<1, 1>>>(Fixed ? managed() : Values);
  OK(cudaDeviceSynchronize());
  fillFromVariable<<<1, N>>>();
  letKernelsRun();
  EXPECT(Values[0] == 0); // expect: host-gpu-race
}

SCENARIO(raceThroughAStaticLocal) { // platform: managed
  int *Values = managed();
  keepInLocal<<<1, 1>>>(Fixed ? managed() : Values);
  OK(cudaDeviceSynchronize());
  fillFromLocal<<<1, N>>>();
  letKernelsRun();
  EXPECT(Values[0] == 0); // expect: host-gpu-race
}

SCENARIO(wrongStreamThroughDeviceMemory) {
  int *Values = managed(), **Slot = nullptr;
  const cudaStream_t Owner = newStream(), Used = Fixed ? Owner : newStream();
  OK(cudaMalloc(&Slot, sizeof *Slot));
  keepIn<<<1, 1>>>(Slot, Values);
  OK(cudaStreamAttachMemAsync(Owner, Values));
  OK(cudaDeviceSynchronize());
  fillFrom<<<1, N, 0, Used>>>(Slot); // expect: wrong-stream-access
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 7);
}
