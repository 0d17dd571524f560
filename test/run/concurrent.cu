// Platforms with concurrent access: the profile, races and ping-pong.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: standin-nvcc -std=c++17 -I%root %s -o program
// DEFINE: %{total} = %python -c "import json; print(json.load(open('profile.json'))['total'])"

#include "test/gpu/Scenario.h"

#include <thread>

constexpr std::size_t Megabyte = 1 << 20;
constexpr cudaMemLocation Gpu = {cudaMemLocationTypeDevice, 0};
constexpr cudaMemLocation Host = {cudaMemLocationTypeHost, 0};

static int *megabyte() {
  int *Values = nullptr;
  OK(cudaMallocManaged(&Values, Megabyte));
  return static_cast<int *>(std::memset(Values, 0, Megabyte));
}

static int sum(const int *Values) {
  int Sum = 0;
  for (std::size_t I = 0; I < Megabyte / sizeof(int); ++I)
    Sum += Values[I];
  return Sum;
}

// RUN: %umguard-run --platform=managed --profile --profile-json=profile.json --timeline=timeline.json \
// RUN:   -- ./program roundTrip 2>&1 | FileCheck %s --check-prefix=TABLE
// TABLE: Allocated at {{.*}} CPU faults {{.*}} On demand*
// TABLE-NEXT: concurrent.cu:17
// TABLE: Launched at
// TABLE-NEXT: concurrent.cu:{{[0-9]+}} add
// TABLE: * An upper bound
// RUN: %{total} | FileCheck %s --check-prefix=DEMAND
// DEMAND: 'launches': 2, {{.*}} 'to_gpu_bytes': 1048576, 'to_host_bytes': 1048576, 'prefetched_bytes': 0, {{.*}} 'demand_bytes_upper_bound': 2097152, {{.*}} 'hint_calls': 0
// RUN: %python -m json.tool timeline.json | FileCheck %s --check-prefix=TIMELINE
// TIMELINE: "traceEvents": [
// TIMELINE: "name": "{{.*}}add{{.*}}",
// TIMELINE-NEXT: "ph": "{{[Xi]}}",
//
// RUN: %umguard-run --platform=managed --profile-json=profile.json -- ./program roundTrip fixed
// RUN: %{total} | FileCheck %s --check-prefix=PREFETCH
// PREFETCH: 'to_gpu_bytes': 1048576, 'to_host_bytes': 1048576, 'prefetched_bytes': 2097152, {{.*}} 'demand_bytes_upper_bound': 0, {{.*}} 'hint_calls': 2
SCENARIO(roundTrip) {
  int *Values = megabyte();
  if (Fixed)
    OK(cudaMemPrefetchAsync(Values, Megabyte, Gpu, 0));
  add<<<1, N>>>(Values, 1);
  add<<<1, N>>>(Values, 1);
  if (Fixed)
    OK(cudaMemPrefetchAsync(Values, Megabyte, Host, 0));
  OK(cudaDeviceSynchronize());
  EXPECT(sum(Values) == 2 * N);
}

// RUN: exits 2 %umguard-run --platform=jetson --profile -- ./program roundTrip 2>&1 | FileCheck %s --check-prefix=LIMITED
// LIMITED: a profile needs one platform that pages on demand

__global__ void peek(const int *Values, int *Seen) { *Seen = Values[0]; }

// Read-mostly data moves once, and other data in each of the four rounds.
// RUN: %umguard-run --profile-json=profile.json -- ./program sharedTable
// RUN: %{total} | grep "'to_gpu_bytes': 4194304,"
// RUN: %umguard-run --profile-json=profile.json -- ./program sharedTable fixed
// RUN: %{total} | grep "'to_gpu_bytes': 1048576, 'to_host_bytes': 0,"
SCENARIO(sharedTable) {
  int *Table = megabyte(), *Seen = nullptr;
  OK(cudaMalloc(&Seen, sizeof(int)));
  if (Fixed)
    OK(cudaMemAdvise(Table, Megabyte, cudaMemAdviseSetReadMostly, Gpu));
  for (int Round = 0; Round < 4; ++Round) {
    peek<<<1, 1>>>(Table, Seen);
    OK(cudaDeviceSynchronize());
    EXPECT(sum(Table) == 0);
  }
}

// RUN: exits 66 %umguard-run --platform=managed -- ./program raceWithKernel 2>&1 | FileCheck %s --check-prefix=KERNEL
// RUN: %umguard-run --platform=managed -- ./program raceWithKernel fixed 2>&1 | FileCheck %s --check-prefix=BESIDE
// BESIDE: not checked: host-gpu-race: whether kernel 'add'
SCENARIO(raceWithKernel) {
  int *Values = managed();
  add<<<1, N / 2>>>(Values, 1);
  // The runtime knows what a kernel writes only by seeing it change.
  std::this_thread::sleep_for(std::chrono::milliseconds(Fixed ? 0 : 300));
  // KERNEL: SUMMARY: umguard: host-gpu-race {{.*}}concurrent.cu:[[#@LINE+1]]
  Values[Fixed ? N - 1 : 0] = 5;
  OK(cudaDeviceSynchronize());
}

// RUN: exits 66 %umguard-run --platform=managed -- ./program raceWithCopy 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: %umguard-run --platform=managed -- ./program raceWithCopy fixed 2>&1 | count 0
SCENARIO(raceWithCopy) {
  int *From = managed(1), *To = managed();
  OK(cudaMemcpyAsync(To, From, Bytes, cudaMemcpyDeviceToDevice, newStream()));
  // COPY: SUMMARY: umguard: host-gpu-race {{.*}}concurrent.cu:[[#@LINE+1]]
  EXPECT((Fixed ? From : To)[0] <= 1);
  OK(cudaDeviceSynchronize());
}

// RUN: %umguard-run -- ./program backAndForth 2>&1 | count 0
// RUN: exits 66 %umguard-run --rules=+migration-ping-pong --platform=managed -- ./program backAndForth 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PING --implicit-check-not=Pascal
// RUN: exits 66 %umguard-run --rules=+migration-ping-pong --platform=pre-pascal -- ./program backAndForth 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=PING,BULK
// PING: WARNING: umguard: migration-ping-pong
// BULK: each launch moves all managed memory that the host has touched
SCENARIO(backAndForth) {
  int *Values = managed();
  for (int Round = 0; Round < 20; ++Round) {
    add<<<1, N>>>(Values, 1);
    OK(cudaDeviceSynchronize());
    // PING: SUMMARY: umguard: migration-ping-pong {{.*}}concurrent.cu:[[#@LINE+1]]
    ++Values[0];
  }
}
