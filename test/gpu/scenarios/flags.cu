// The CPU and a running kernel may talk through flags, and only through those.
// platform: managed

#include "test/gpu/Scenario.h"

#include <atomic>
#include <thread>

static void letKernelsRun() { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }
static std::atomic<int> &asAtomic(int *Value) { return *reinterpret_cast<std::atomic<int> *>(Value); }

enum class Store { Plain, Volatile, Release, Exchange, Counted };
template <Store How> __global__ void finish(int *Values) {
  Values[1] = 7;
  if (How == Store::Plain)
    Values[0] = 1;
  if (How == Store::Volatile)
    *static_cast<volatile int *>(Values) = 1;
  if (How == Store::Release)
    asm volatile("st.release.sys.u32 [%0], 1;" ::"l"(Values) : "memory");
  if (How == Store::Exchange)
    atomicExch(Values, 1);
  if (How == Store::Counted) {
    atomicAdd(Values, 1);
    __threadfence_system();
  }
}

template <Store How> static void pollFor() {
  int *Values = managed();
  finish<How><<<1, 1>>>(Values);
  while (!*static_cast<volatile int *>(Values))
    continue;
  OK(cudaDeviceSynchronize());
  finish<How><<<1, 1>>>(Values = managed());
  while (!asAtomic(Values).load(std::memory_order_acquire))
    continue;
  OK(cudaDeviceSynchronize());
  EXPECT(Values[1] == 7);
}
SCENARIO(polls) {
  pollFor<Store::Volatile>();
  pollFor<Store::Release>();
  pollFor<Store::Exchange>();
  pollFor<Store::Counted>();
}

SCENARIO(ordinaryStoreIsNoFlag) {
  int *Values = managed();
  (Fixed ? finish<Store::Volatile> : finish<Store::Plain>)<<<1, 1>>>(Values);
  letKernelsRun();
  EXPECT(*static_cast<volatile int *>(Values) <= 1); // expect: host-gpu-race
  OK(cudaDeviceSynchronize());
}

SCENARIO(dataWithoutTheFlag) {
  int *Values = managed();
  finish<Store::Release><<<1, 1>>>(Values);
  letKernelsRun();
  while (Fixed && !asAtomic(Values).load())
    continue;
  EXPECT(Values[1] <= 7); // expect: host-gpu-race
  OK(cudaDeviceSynchronize());
}

SCENARIO(plainAccessAfterAnAtomic) {
  int *Values = managed();
  add<<<1, 4>>>(Values, 1);
  letKernelsRun();
  for (int Round = 0; Round < 100; ++Round)
    ++asAtomic(Values + 4);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(Values[3] <= 1); // expect: host-gpu-race
  OK(cudaDeviceSynchronize());
  EXPECT(Values[4] == 100);
}
