// RUN: exits 1 %umguard check --fail-on-incomplete %s | FileCheck %s
// A portable file names several compilers. nvcc builds the branch with the launch.
#if defined(__clang__)
#define HOT __attribute__((hot))
#else
#define HOT
#endif

__global__ void bump(float *v) { v[threadIdx.x] += 1; }

HOT int main() {
  float *v;
  cudaMallocManaged(&v, 128);
#ifdef __NVCC__
  bump<<<1, 32>>>(v);
#else
  v[0] += 1;
#endif
  // CHECK: :[[@LINE+1]]:{{.*}}[host-access-while-gpu-active]
  return v[0] != 1;
}
