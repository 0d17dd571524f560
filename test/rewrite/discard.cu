// RUN: %rewritten %s %t --passes=+discard | FileCheck %s
// RUN: %rewritten %s %t | not grep discardAnd
// CHECK: refused: no discard of 'legacy': the legacy stream cannot discard
// CHECK: refused: no discard of 'aliased': some launch here may need the old contents
// CHECK: status 0
#include <cstring>

constexpr int N = 1 << 20;

__global__ void copy(float *out, const float *in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i];
}

int main(int argc, char **) {
  cudaStream_t s;
  cudaStreamCreate(&s);
  float *in, *whole, *part, *legacy, *aliased;
  cudaMalloc(&in, N * sizeof(float));
  cudaMallocManaged(&whole, N * sizeof(float));
  cudaMallocManaged(&part, N * sizeof(float));
  cudaMallocManaged(&legacy, N * sizeof(float));
  cudaMallocManaged(&aliased, N * sizeof(float));
  std::memset(whole, 0, N * sizeof(float));
  std::memset(part, 0, N * sizeof(float));
  std::memset(legacy, 0, N * sizeof(float));
  std::memset(aliased, 0, N * sizeof(float));

  // CHECK: umguard::discardAndPrefetch(umguard::elements(whole, N), s);
  // CHECK-NEXT: copy<<<
  copy<<<N / 256, 256, 0, s>>>(whole, in, N);
  // The grid may end before the kernel's own bound.
  // CHECK: umguard::discardAndPrefetch(umguard::elements(part, umguard::least(N, argc * 256)), s);
  // CHECK-NOT: discardAnd
  copy<<<argc, 256, 0, s>>>(part, in, N);
  copy<<<N / 256, 256>>>(legacy, in, N);
  copy<<<N / 256, 256, 0, s>>>(aliased, aliased, N);
  cudaDeviceSynchronize();
}
