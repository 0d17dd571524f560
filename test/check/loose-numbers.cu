// A loop's summary does not know how its numbers go with its GPU work. A fault
// that only the summary shows is then a gap, and one in the first rounds a finding.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <algorithm>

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
