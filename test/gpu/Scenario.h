// Many test programs in one file, which is compiled once. `PROGRAM NAME` runs a
// scenario, and `PROGRAM NAME fixed` runs it with its fault repaired.

#ifndef UMGUARD_TEST_GPU_SCENARIO_H
#define UMGUARD_TEST_GPU_SCENARIO_H

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EXPECT(Condition)                                                      \
  ((Condition) ? void()                                                        \
               : (std::fprintf(stderr, "line %d: %s is false\n", __LINE__,     \
                               #Condition),                                    \
                  std::exit(1)))
#define OK(Call) EXPECT((Call) == 0)

struct Scenario {
  Scenario(const char *Name, void (*Run)()) : Name(Name), Run(Run) {
    Last = this;
  }

  static inline const Scenario *Last = nullptr;
  const Scenario *Previous = Last;
  const char *Name;
  void (*Run)();
};

#define SCENARIO(Name)                                                         \
  static void Name();                                                          \
  static const Scenario Name##Scenario(#Name, Name);                           \
  static void Name()

inline bool Fixed = false;

/// The size of most buffers, and of the block that works on one.
constexpr int N = 32;
constexpr std::size_t Bytes = N * sizeof(int);

static __global__ void add(int *Values, int Amount) {
  Values[threadIdx.x] += Amount;
}

/// A managed buffer that holds `Value` throughout.
inline int *managed(int Value = 0, unsigned Flags = cudaMemAttachGlobal) {
  int *Values = nullptr;
  OK(cudaMallocManaged(&Values, Bytes, Flags));
  for (int I = 0; I < N; ++I)
    Values[I] = Value;
  return Values;
}

inline cudaStream_t newStream(unsigned Flags = cudaStreamDefault) {
  cudaStream_t Stream = nullptr;
  OK(cudaStreamCreateWithFlags(&Stream, Flags));
  return Stream;
}

inline cudaEvent_t newEvent() {
  cudaEvent_t Event = nullptr;
  OK(cudaEventCreate(&Event));
  return Event;
}

int main(int Count, char **Arguments) {
  Fixed = Count > 2 && std::strcmp(Arguments[2], "fixed") == 0;
  for (const Scenario *S = Scenario::Last; S; S = S->Previous)
    if (Count > 1 && std::strcmp(S->Name, Arguments[1]) == 0) {
      S->Run();
      return 0;
    }
  std::fprintf(stderr, "usage: %s SCENARIO [fixed]\n", Arguments[0]);
  return 2;
}

#endif
