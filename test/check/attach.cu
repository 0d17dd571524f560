// RUN: %verify %s
#include "Inputs/prelude.h"

#include <vector>

static __global__ void ignore(int *used, int *) { *used = 1; }

void unusedArgument_ok() { ignore<<<1, 1>>>(managed(), managed(cudaMemAttachHost)); }

void defaultStreamIsAnotherStream_bad() {
  int *p = managed();
  cudaStreamAttachMemAsync(stream(), p);
  work<<<1, 1>>>(p); // expect: wrong-stream-access
}

void destroyGivesItBackToTheHost_bad() {
  int *p = managed(cudaMemAttachHost);
  cudaStream_t s = stream();
  cudaStreamAttachMemAsync(s, p);
  cudaStreamDestroy(s);
  work<<<1, 1>>>(p); // expect: wrong-stream-access
}

void memsetOfHostMemory_bad() {
  cudaMemsetAsync(managed(cudaMemAttachHost), 0, 4, stream()); // expect: wrong-stream-access
}

void copyTouchesFromTheHost_bad() {
  int *p = managed();
  cudaStream_t owner = stream(), other = stream();
  cudaStreamAttachMemAsync(owner, p);
  work<<<1, 1, 0, owner>>>(p);
  cudaMemcpyAsync(device(), p, 4, cudaMemcpyHostToDevice, other); // expect: host-access-while-gpu-active
}

__managed__ int counter;
static __global__ void bump() { ++counter; }

void variable_bad() {
  cudaStream_t s = stream();
  cudaStreamAttachMemAsync(s, &counter);
  cudaStreamSynchronize(s);
  idle<<<1, 1>>>();
  counter = 1;
  bump<<<1, 1>>>(); // expect: wrong-stream-access
}

static int *managedBytes(size_t bytes) {
  int *p;
  cudaMallocManaged(&p, bytes);
  return p;
}

void computedLength_ok(int w, int h) {
  cudaStreamAttachMemAsync(stream(), managedBytes(w * h * sizeof(int)), sizeof(int) * (h * w));
}

void halfTheLength_bad(size_t n) {
  cudaStreamAttachMemAsync(stream(), managedBytes(n * 4), n / 2 * 4); // expect: invalid-attach
}

void unrelatedLength_bad(size_t n, size_t m) {
  cudaStreamAttachMemAsync(stream(), managedBytes(n), m); // expect: incomplete
}

void badRequests_bad(size_t n) {
  cudaStream_t s = stream();
  int *p, onStack;
  cudaMallocManaged(&p, n * sizeof(int));
  cudaStreamAttachMemAsync(s, p, n * sizeof(int));
  cudaStreamAttachMemAsync(s, p, n); // expect: invalid-attach
  cudaStreamAttachMemAsync(s, &onStack, 4); // expect: invalid-attach
  cudaStreamAttachMemAsync(s, p, 0, 0); // expect: invalid-attach
  cudaStreamAttachMemAsync(0, p); // expect: invalid-attach
}

void bufferPerStream_ok(int n) {
  std::vector<cudaStream_t> streams(n);
  std::vector<int *> buffers(n);
  for (int i = 0; i < n; ++i) {
    streams[i] = stream();
    buffers[i] = managed();
    cudaStreamAttachMemAsync(streams[i], buffers[i]);
  }
  cudaDeviceSynchronize();
  for (int i = 0; i < n; ++i) {
    buffers[i][0] = i; // expect: incomplete
    work<<<1, 1, 0, streams[i]>>>(buffers[i]);
  }
}

void emptyInputIsNoFault_ok(const int *begin, const int *end) {
  int *sized, *optional = begin == end ? nullptr : managed();
  cudaMallocManaged(&sized, begin == end ? 0 : 64, cudaMemAttachHost);
  cudaStreamAttachMemAsync(stream(), sized);
  cudaStreamAttachMemAsync(stream(), optional);
}
