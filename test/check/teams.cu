// OpenMP teams of more than two threads, and work that crosses their barriers.
// RUN: %verify %s -- -Xcompiler -fopenmp
#include "Inputs/prelude.h"

#include <omp.h>

#include <vector>

void thirdSection_bad() {
  int *p = managed(), *q = managed();
#pragma omp parallel sections
  {
#pragma omp section
    getchar();
#pragma omp section
    {
      work<<<1, 1>>>(p);
      cudaDeviceSynchronize();
    }
#pragma omp section
    q[0] = 1; // expect: host-access-while-gpu-active
  }
}

void lastOfAnyTeamWaits_ok() {
  int *p = managed();
#pragma omp parallel
  {
    work<<<1, 1>>>(p);
#pragma omp barrier
    if (omp_get_thread_num() == omp_get_num_threads() - 1)
      cudaDeviceSynchronize();
#pragma omp barrier
    p[omp_get_thread_num()] = 1;
  }
  p[0] = 2;
}

void secondBarrierMissing_bad() {
  int *p = managed();
#pragma omp parallel num_threads(4)
  {
    if (omp_get_thread_num() == 2)
      work<<<1, 1>>>(p);
#pragma omp barrier
#pragma omp master
    cudaDeviceSynchronize();
    p[omp_get_thread_num()] = 1; // expect: host-access-while-gpu-active
  }
}

void barrierIsNoWait_bad() {
  int *p = managed();
#pragma omp parallel num_threads(3)
  {
    if (omp_get_thread_num() == 2)
      work<<<1, 1>>>(p);
#pragma omp barrier
    if (omp_get_thread_num() == 0)
      p[0] = 1; // expect: host-access-while-gpu-active
  }
}

void waitBesideTheLaunch_bad() {
  int *p = managed();
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 0)
    work<<<1, 1>>>(p);
  else
    cudaDeviceSynchronize();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void onlyOneWaitsForEarlierWork_bad() {
  int *p = managed();
  work<<<1, 1>>>(p);
#pragma omp parallel
  {
#pragma omp single nowait
    cudaDeviceSynchronize();
    p[omp_get_thread_num()] = 1; // expect: host-access-while-gpu-active
  }
  p[0] = 2;
}

void stepsInsideTheTeam_ok(int steps) {
  int *p = managed();
#pragma omp parallel num_threads(4)
  for (int step = 0; step < steps; ++step) {
    p[omp_get_thread_num()] = step;
#pragma omp barrier
    if (omp_get_thread_num() == 1)
      work<<<1, 1>>>(p);
#pragma omp barrier
    if (omp_get_thread_num() == 3)
      cudaDeviceSynchronize();
#pragma omp barrier
  }
  p[0] = 1;
}

void optionalLaunch_ok(bool gpu) {
  int *p = managed();
#pragma omp parallel
  {
    if (gpu)
      work<<<1, 1>>>(p);
#pragma omp barrier
    if (gpu)
      cudaDeviceSynchronize();
    p[omp_get_thread_num()] = 1;
  }
}

static void streamForEachThread(int n, int *p, int waited) {
  std::vector<cudaStream_t> streams(n);
  for (cudaStream_t &one : streams)
    one = stream();
#pragma omp parallel num_threads(n)
  work<<<1, 1, 0, streams[omp_get_thread_num()]>>>(p);
  for (int t = 0; t < waited; ++t)
    cudaStreamSynchronize(streams[t]);
}
void teamOfAnySize_ok(int n) {
  int *p = managed();
  if (n > 0)
    streamForEachThread(n, p, n);
  p[0] = 1;
}
void teamOfAnySize_bad(int n) {
  int *p = managed();
  if (n > 3)
    streamForEachThread(n, p, n - 1);
  p[0] = 1; // expect: host-access-while-gpu-active
}
void largeTeam_ok() {
  int *p = managed();
  streamForEachThread(24, p, 24);
  p[0] = 1;
}
void largeTeam_bad() {
  int *p = managed();
  streamForEachThread(24, p, 23);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void threadForEachDevice_ok() {
  int *p = managed(), count;
  cudaGetDeviceCount(&count);
#pragma omp parallel num_threads(count)
  {
    cudaSetDevice(omp_get_thread_num());
    work<<<1, 1>>>(p); // expect: incomplete
    cudaDeviceSynchronize();
  }
  p[0] = 1;
}

void sharedLoopLaunches_ok(int n) {
  int *p = managed();
  std::vector<cudaStream_t> streams(n);
  for (cudaStream_t &one : streams)
    one = stream();
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    work<<<1, 1, 0, streams[i]>>>(p);
  for (int i = 0; i < n; ++i)
    cudaStreamSynchronize(streams[i]);
  p[0] = 1;
}

void sizeHoldsForOneRegion_bad() {
  int *p = managed();
#pragma omp parallel num_threads(1)
  p[0] = 1;
#pragma omp parallel
  {
    work<<<1, 1>>>(p);
    cudaDeviceSynchronize();
    p[omp_get_thread_num()] = 1; // expect: host-access-while-gpu-active
  }
}

void taskThatLaunches_bad() {
  int *p = managed();
#pragma omp parallel
#pragma omp single
  {
#pragma omp task // expect: incomplete
    {
      work<<<1, 1>>>(p);
      cudaDeviceSynchronize();
    }
#pragma omp task
    p[0] = 1;
  }
}
