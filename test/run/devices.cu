// The choice of a backing, the size of the device, and two devices.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -o %t
// DEFINE: %{peers} = env STANDIN_DEVICES=2
// DEFINE: %{strangers} = env STANDIN_DEVICES=2 STANDIN_PEER_ACCESS=0

#include "test/gpu/Scenario.h"

// RUN: %umguard-run --verbose -- %t oneKernel 2>&1 | grep 'limited .* twin backing'
// RUN: %{peers} %umguard-run --verbose -- %t oneKernel 2>&1 | grep 'twin backing'
// RUN: %{strangers} %umguard-run --verbose -- %t oneKernel 2>&1 | grep 'mapped backing'
// RUN: %umguard-run --verbose --platform=linux -- %t oneKernel 2>&1 | grep 'mapped backing'
// RUN: env STANDIN_CONCURRENT_ACCESS=0 %umguard-run --verbose -- %t oneKernel 2>&1 | grep 'native backing'
// RUN: env STANDIN_FORBID_MANAGED=1 exits 2 %umguard-run --backing=native -- %t oneKernel 2>&1 | FileCheck %s --check-prefix=NATIVE
// NATIVE: the native backing needs a device whose concurrentManagedAccess is 0
//
// RUN: %{strangers} exits 66 %umguard-run --platform=windows -- %t oneKernel 2>&1 | FileCheck %s --check-prefix=VISIBLE
// VISIBLE: umguard: multi-gpu-fallback: on Windows, {{.*}} devices 0 and 1 are not peers
// RUN: %{peers} %umguard-run --platform=windows -- %t oneKernel 2>&1 | count 0
SCENARIO(oneKernel) {
  int *Values = managed();
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 2);
}

// RUN: exits 66 %umguard-run --gpu-memory=64M -- %t threeLargeBuffers 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: env STANDIN_MEMORY_MB=64 exits 66 %umguard-run --backing=mapped -- %t threeLargeBuffers 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: %umguard-run --gpu-memory=64M -- %t threeLargeBuffers fixed
// RUN: %umguard-run --gpu-memory=64M --platform=managed -- %t threeLargeBuffers
// FULL: ERROR: umguard: oversubscription: 24.0 MiB of managed memory is requested, but only 16.0 MiB
SCENARIO(threeLargeBuffers) {
  char *First, *Second, *Third;
  OK(cudaMallocManaged(&First, 24 << 20));
  OK(cudaMallocManaged(&Second, 24 << 20));
  if (Fixed)
    OK(cudaFree(First));
  // FULL: SUMMARY: umguard: oversubscription {{.*}}devices.cu:[[#@LINE+1]]
  OK(cudaMallocManaged(&Third, 24 << 20));
}

// RUN: %umguard-run --gpu-memory=64M -- %t smallDevice
SCENARIO(smallDevice) {
  cudaDeviceProp Properties;
  std::size_t Free = 0, Total = 0;
  char *Data;
  OK(cudaGetDeviceProperties(&Properties, 0));
  OK(cudaMalloc(&Data, 48 << 20));
  OK(cudaMemGetInfo(&Free, &Total));
  EXPECT(Properties.totalGlobalMem == 64 << 20 && Total == 64 << 20);
  EXPECT(Free == 16 << 20);
  EXPECT(cudaMalloc(&Data, 48 << 20) == cudaErrorMemoryAllocation);
}

// A sync covers its own device alone.
// RUN: %{peers} exits 66 %umguard-run -- %t bothDevices 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: %{peers} exits 66 %umguard-run --backing=mapped -- %t bothDevices 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: %{peers} %umguard-run -- %t bothDevices fixed 2>&1 | count 0
//
// RUN: %{strangers} exits 66 %umguard-run -- %t bothDevices fixed 2>&1 | FileCheck %s --check-prefix=FALLBACK
// FALLBACK: umguard: multi-gpu-fallback: {{.*}}CUDA_VISIBLE_DEVICES{{.*}}CUDA_MANAGED_FORCE_DEVICE_ALLOC
// RUN: %{strangers} CUDA_MANAGED_FORCE_DEVICE_ALLOC=1 %umguard-run -- %t bothDevices fixed 2>&1 | count 0
// RUN: %{strangers} %umguard-run --platform=managed -- %t bothDevices fixed 2>&1 | count 0
SCENARIO(bothDevices) {
  int *First = managed(1), *Second = managed(2);
  add<<<1, N>>>(First, 10);
  OK(cudaSetDevice(1));
  add<<<1, N>>>(Second, 20);
  OK(cudaDeviceSynchronize());
  OK(cudaSetDevice(0));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  // OTHER: SUMMARY: umguard: host-access-while-gpu-active {{.*}}devices.cu:[[#@LINE+1]]
  EXPECT(First[0] == 11 && Second[0] == 22);
}

// RUN: %{peers} %umguard-run -- %t eventAcrossDevices 2>&1 | count 0
SCENARIO(eventAcrossDevices) {
  int *Values = managed(1);
  const cudaEvent_t Done = newEvent();
  add<<<1, N>>>(Values, 10);
  OK(cudaEventRecord(Done));
  OK(cudaSetDevice(1));
  OK(cudaStreamWaitEvent(nullptr, Done));
  add<<<1, N>>>(Values, 20);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 31);
}

// RUN: %{peers} %umguard-run -- %t resetOfTheOtherDevice 2>&1 | count 0
SCENARIO(resetOfTheOtherDevice) {
  int *Values = managed(1);
  OK(cudaSetDevice(1));
  add<<<1, N>>>(managed(), 1);
  OK(cudaDeviceReset());
  OK(cudaSetDevice(0));
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 3);
}
