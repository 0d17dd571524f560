// An unsigned index in a kernel wraps as it does on the GPU.
// RUN: %verify --platform=managed %s
#include "Inputs/prelude.h"
// clang-format off
static __global__ void inner(int *x, unsigned n) { unsigned i = threadIdx.x; if (i - 1 < n - 2) x[i] = 1; }
static __global__ void hash(int *x) { unsigned i = threadIdx.x + 1; x[(i * 2654435761u) >> 24] = 1; }
static __global__ void back(int *x, unsigned step) { unsigned i = threadIdx.x + 64; x[i + step] = 1; }
static __global__ void sq(int *x) { unsigned i = (threadIdx.x + 1) << 16; x[i * i] = 1; }
static __global__ void ch(int *x) { unsigned char i = threadIdx.x + 250; x[i] = 1; }
void inner_ok() { int *p = managed(); inner<<<1, 32>>>(p, 32); p[0] = 1; cudaDeviceSynchronize(); }
void inner_bad() { int *p = managed(); inner<<<1, 32>>>(p, 32); p[1] = 1; cudaDeviceSynchronize(); } // expect: host-gpu-race
void hash_bad() { int *p = managed(); hash<<<1, 2>>>(p); p[60] = 1; cudaDeviceSynchronize(); } // expect: host-gpu-race
void hash_ok() { int *p = managed(); hash<<<1, 2>>>(p); p[61] = 1; cudaDeviceSynchronize(); }
void back_bad() { int *p = managed(); back<<<1, 2>>>(p, -64u); p[1] = 1; cudaDeviceSynchronize(); } // expect: host-gpu-race
void back_ok() { int *p = managed(); back<<<1, 2>>>(p, -64u); p[64] = 1; cudaDeviceSynchronize(); }
void sq_bad() { int *p = managed(); sq<<<1, 2>>>(p); p[0] = 1; cudaDeviceSynchronize(); } // expect: host-gpu-race
void ch_bad() { int *p = managed(); ch<<<1, 32>>>(p); p[1] = 1; cudaDeviceSynchronize(); } // expect: host-gpu-race
// clang-format on
