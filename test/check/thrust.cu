// REQUIRES: nvcc
// RUN: %verify %s -- --extended-lambda
#include "Inputs/prelude.h"

#include <cub/device/device_reduce.cuh>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/universal_vector.h>

#include <vector>

void defaultPolicyWaits_ok() {
  int *p = managed();
  work<<<1, 1>>>(p);
  thrust::sort(thrust::device, p, p + 8);
  p[0] = thrust::reduce(thrust::device, p, p + 8);
}

void waitsForItsStreamOnly_bad() {
  int *p = managed();
  idle<<<1, 1, 0, stream()>>>();
  thrust::fill(thrust::cuda::par.on(stream()), p, p + 8, 1);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void noSync_bad() {
  int *p = managed();
  cudaStream_t s = stream(cudaStreamNonBlocking);
  thrust::fill(thrust::cuda::par_nosync.on(s), p, p + 8, 1);
  p[0] = 1; // expect: host-access-while-gpu-active
  p[1] = thrust::reduce(thrust::cuda::par_nosync.on(s), p, p + 8);
}

void rawPointersRunOnTheHost_bad() {
  int *p = managed();
  work<<<1, 1>>>(p);
  thrust::fill(p, p + 8, 1); // expect: host-access-while-gpu-active
}

void universalVector_bad() {
  thrust::universal_vector<int> v(8);
  v[0] = 1;
  work<<<1, 1>>>(thrust::raw_pointer_cast(v.data()));
  v[1] = 1; // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
}

void deviceVector_ok() {
  int *p = managed();
  std::vector<int> host(8);
  thrust::device_vector<int> v(host.begin(), host.end());
  work<<<1, 1>>>(thrust::raw_pointer_cast(v.data()));
  p[0] = v[0];
  thrust::copy(v.begin(), v.end(), host.begin());
}

void capturedHostPointer_bad() {
  std::vector<int> host(8);
  int *p = managed(), *table = host.data();
  auto lookUp = [table] __device__(int x) { return table[x]; };
  thrust::transform(thrust::device, p, p + 8, p, lookUp); // expect: gpu-access-to-pageable
}

void cub_bad() {
  int *p = managed(), *sum = managed();
  cudaStream_t s = stream(cudaStreamNonBlocking);
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, p, sum, 8, s);
  p[0] = 1;
  cub::DeviceReduce::Sum(device(), bytes, p, sum, 8, s);
  printf("%d\n", *sum); // expect: host-access-while-gpu-active
  cudaStreamSynchronize(s);
  printf("%d\n", *sum);
}
