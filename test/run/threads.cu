// A thread is held back after its first launch from each place, however many
// places came before, so that another thread's access meets the work.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -o %t
// RUN: %umguard-run -- %t latePlace

#include "test/gpu/Scenario.h"

#include <chrono>
#include <thread>
#include <utility>

template <int Place> static void launchFrom(int *Values) {
  const auto Start = std::chrono::steady_clock::now();
  add<<<1, N>>>(Values, Place);
  EXPECT(std::chrono::steady_clock::now() - Start >= std::chrono::milliseconds(10));
  OK(cudaDeviceSynchronize());
}

template <int... Place>
static void launchFromEach(int *Values, std::integer_sequence<int, Place...>) {
  (launchFrom<Place>(Values), ...);
}

SCENARIO(latePlace) {
  int *Values = managed();
  std::thread([=] { launchFromEach(Values, std::make_integer_sequence<int, 40>()); }).join();
}
