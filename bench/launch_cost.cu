// Prints the microseconds of one launch and sync, and the process's memory in
// kilobytes, with COUNT allocations of BYTES alive. Under -DEXPLICIT_COPIES
// they come from cudaMalloc and have no copy on the host. Usage: launch_cost
// COUNT BYTES

#include "kernels/workloads/Workload.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

__global__ void bump(char *Byte) { ++*Byte; }

static char *allocateFilled(std::size_t Bytes) {
  char *Data = nullptr;
#ifdef EXPLICIT_COPIES
  CHECK(cudaMalloc(&Data, Bytes));
#else
  CHECK(cudaMallocManaged(&Data, Bytes));
  std::memset(Data, 1, Bytes);
#endif
  return Data;
}

static double microsecondsPerLaunch(char *Data) {
  const int Launches = sized(500, 2);
  const auto Start = std::chrono::steady_clock::now();
  for (int Launch = 0; Launch < Launches; ++Launch) {
    bump<<<1, 1>>>(Data);
    CHECK(cudaDeviceSynchronize());
  }
  const std::chrono::duration<double, std::micro> Taken =
      std::chrono::steady_clock::now() - Start;
  return Taken.count() / Launches;
}

static long kilobytesOf(const char *Path, const char *Field) {
  std::ifstream Fields(Path);
  long Kilobytes = 0;
  for (std::string Word; Fields >> Word;)
    if (Word == Field)
      Fields >> Kilobytes;
  return Kilobytes;
}

/// Shared memory is counted for the whole machine, since the runtime holds
/// pages that are mapped twice, and pinned ones that are not mapped at all.
static long kilobytesInUse() {
  return kilobytesOf("/proc/self/status", "RssAnon:") +
         kilobytesOf("/proc/meminfo", "Shmem:");
}

int main(int Count, char **Arguments) {
  if (Count != 3) {
    std::fprintf(stderr, "usage: launch_cost COUNT BYTES\n");
    return 2;
  }
  const long Before = kilobytesInUse();
  std::vector<char *> Live(std::stoul(Arguments[1]));
  for (char *&Data : Live)
    Data = allocateFilled(std::stoul(Arguments[2]));

  double Batches[11];
  for (double &Batch : Batches)
    Batch = microsecondsPerLaunch(Live.back());
  std::sort(std::begin(Batches), std::end(Batches));
#ifndef EXPLICIT_COPIES
  for (char *Data : Live)
    std::memset(Data, 2, std::stoul(Arguments[2]));
#endif
  std::printf("%.3f %ld\n", Batches[5], kilobytesInUse() - Before);
}
