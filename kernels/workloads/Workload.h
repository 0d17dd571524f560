// What the workloads share. Each has three files:
//
//   NAME.h         its sizes, its kernels and its host routines
//   NAME.cu        the program on managed memory, with no hints
//   NAME.tuned.cu  the program with hints placed by hand, or, under
//                  -DEXPLICIT_COPIES, with cudaMalloc and copies
//
// Every form prints the same result, and its time on stderr.

#ifndef UMGUARD_KERNELS_WORKLOADS_WORKLOAD_H
#define UMGUARD_KERNELS_WORKLOADS_WORKLOAD_H

#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#define CHECK(Call) checkStatus(Call, #Call)

inline void checkStatus(cudaError_t Status, const char *Call) {
  if (Status != cudaSuccess) {
    std::fprintf(stderr, "%s: %s\n", Call, cudaGetErrorString(Status));
    std::exit(1);
  }
}

/// Tests and profiles set `WORKLOAD_SMALL`.
template <typename T> T sized(T Full, T Small) {
  return std::getenv("WORKLOAD_SMALL") ? Small : Full;
}

constexpr int BlockSize = 256;

inline int blocksFor(int Count) { return (Count + BlockSize - 1) / BlockSize; }

/// Times a scope, leaving out the start of CUDA itself.
class Stopwatch {
public:
  Stopwatch() {
    CHECK(cudaFree(nullptr));
    Start = std::chrono::steady_clock::now();
  }
  ~Stopwatch() {
    const std::chrono::duration<double> Taken =
        std::chrono::steady_clock::now() - Start;
    std::fprintf(stderr, "seconds %.6f\n", Taken.count());
  }

private:
  std::chrono::steady_clock::time_point Start;
};

template <typename T> void fillRamp(T *Values, int Count, int Seed) {
  for (int I = 0; I < Count; ++I)
    Values[I] = static_cast<T>((I + Seed) % 251);
}

template <typename T> double sumOf(const T *Values, int Count) {
  double Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += Values[I];
  return Sum;
}

inline void printResult(double Result) {
  std::printf("result %.12g\n", Result);
}

#endif
