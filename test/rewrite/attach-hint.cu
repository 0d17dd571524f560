// RUN: %rewritten %s %t --passes=attach-hint | FileCheck %s
// CHECK: refused: no attach of 'lent': code that was not analysed may use it
// CHECK: status 0
constexpr int N = 1 << 20;

__global__ void bump(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
void closedLibrary(float *);

// CHECK: cudaMallocManaged(&x, N * sizeof(float), cudaMemAttachHost);
// CHECK-NEXT: cudaMallocManaged(&lent, N * sizeof(float));
// CHECK: for (int r
// CHECK: umguard::attachGlobal(x, s);
// CHECK-NEXT: bump<<<
// CHECK: umguard::attachToHost(x);
// CHECK-NEXT: umguard::syncStreamIfLimited();
// CHECK-NEXT: for (int i
// CHECK-NOT: umguard::
int main(int argc, char **) {
  cudaStream_t s;
  cudaStreamCreate(&s);
  float *x, *lent;
  cudaMallocManaged(&x, N * sizeof(float));
  cudaMallocManaged(&lent, N * sizeof(float));
  for (int r = 0; r < argc; ++r) {
    bump<<<N / 256, 256, 0, s>>>(x);
    cudaStreamSynchronize(s);
    for (int i = 0; i < N; ++i)
      x[i] *= 2;
  }
  closedLibrary(lent);
  for (int i = 0; i < N; ++i)
    lent[i] = 0;
  bump<<<N / 256, 256, 0, s>>>(lent);
  cudaStreamSynchronize(s);
}
