// A loop's summary does not know how its numbers go with its GPU work. A fault
// that only the summary shows is then a gap, and one in the first rounds a finding.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <algorithm>
#include <vector>

void largestLaunch_ok(int count) {
  int *p = managed(), widest = 0;
  for (int i = 0; i < count; ++i) {
    const int width = rand() - 9;
    if (width > 0)
      work<<<1, width>>>(p);
    widest = std::max(widest, width);
  }
  if (widest > 0)
    cudaDeviceSynchronize();
  *p = 1; // expect: incomplete
}

void estimatedTime_ok(int count) {
  int *p = managed();
  double queued = 0;
  for (int i = 0; i < count; ++i)
    if (rand() & 1) {
      work<<<1, 1>>>(p);
      queued += 1.5;
    }
  if (queued > 0)
    cudaDeviceSynchronize();
  *p = 1; // expect: incomplete
}

void waitsOnlyForMany_bad(int count) {
  int *p = managed(), queued = 0;
  for (int i = 0; i < count; ++i)
    if (rand() & 1) {
      work<<<1, 1>>>(p);
      ++queued;
    }
  if (queued >= 50)
    cudaDeviceSynchronize();
  *p = 1; // expect: host-access-while-gpu-active
}

void waitsAtTheEndOfABatch_ok(int count) {
  int *p = managed();
  for (int i = 0; i < count; ++i) {
    if (i % 16 == 0)
      *p = 1; // expect: incomplete
    work<<<1, 1>>>(p);
    if (i % 16 == 15)
      cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
}

// Work is pending at the start of every round, so there is no doubt.
void waitsTooLate_bad() {
  int *p = managed();
  for (int i = 0; i < 1000; ++i) {
    if (i % 100 == 50) {
      *p = 1; // expect: host-access-while-gpu-active
      cudaDeviceSynchronize();
    }
    work<<<1, 1>>>(p);
  }
  cudaDeviceSynchronize();
}

void twoPeriods_bad() {
  int *p = managed();
  for (int i = 0; i < 1000; ++i) {
    work<<<1, 1>>>(p);
    if (i % 10 == 0)
      cudaDeviceSynchronize();
    if (i % 25 == 0)
      *p = 1; // expect: host-access-while-gpu-active
  }
  cudaDeviceSynchronize();
}

// The ends of the vector have too many cases to be compared one by one.
void listOfLaunches_ok() {
  int *p = managed();
  std::vector<int> pending;
  for (int i = 0; i < 8; ++i) {
    if (rand() & 1) {
      work<<<1, 1>>>(p);
      pending.push_back(i);
    }
    if (rand() % 7)
      continue;
    if (!pending.empty()) {
      cudaDeviceSynchronize();
      pending.clear();
    }
    *p = 1; // expect: incomplete
  }
  cudaDeviceSynchronize();
}

void searchedForALaunch_ok(int count, char **words) {
  int *p = managed();
  std::vector<char> onGpu;
  for (int i = 0; i < count; ++i)
    onGpu.push_back(words[i][0] == 'g');
  for (const char one : onGpu)
    if (one)
      work<<<1, 1>>>(p);
  if (std::any_of(onGpu.begin(), onGpu.end(), [](char one) { return one; }))
    cudaDeviceSynchronize();
  *p = 1; // expect: incomplete
}
