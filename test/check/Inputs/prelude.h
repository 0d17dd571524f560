// Most tests are libraries, in which each visible function is an entry point of
// its own. A name that ends in _bad has a fault, and one in _ok has none.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

static __global__ void work(int *data) { data[threadIdx.x] += 1; }
static __global__ void idle() {}

static inline int *managed(unsigned flags = cudaMemAttachGlobal) {
  int *data = nullptr;
  cudaMallocManaged(&data, 1024 * sizeof(int), flags);
  return data;
}

static inline int *device() {
  int *data = nullptr;
  cudaMalloc(&data, 1024 * sizeof(int));
  return data;
}

static inline cudaStream_t stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t created;
  cudaStreamCreateWithFlags(&created, flags);
  return created;
}

static inline cudaEvent_t event() {
  cudaEvent_t created;
  cudaEventCreate(&created);
  return created;
}

// A library that exports a wait leaves waiting to its caller, so the work that
// one entry point leaves pending is not held against the next.
__attribute__((weak)) void waitForGpu() { cudaDeviceSynchronize(); }
