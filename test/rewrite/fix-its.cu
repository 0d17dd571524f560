// RUN: exits 1 %umguard check %s | FileCheck %s
// RUN: exits 1 %umguard check %s --no-fixes | not grep 'fix:'
// RUN: rm -rf %t && mkdir %t && cp %s %t/a.cu
// RUN: %umguard check --fix %t/a.cu && not diff %s %t/a.cu

__global__ void bump(int *p) { ++*p; }

int main() {
  int *p;
  cudaMallocManaged(&p, 4);
  bump<<<1, 1>>>(p);
  return *p;
}

// CHECK: error:
// CHECK: fix-its.cu:12:1: fix: insert this
// CHECK-NEXT: + | // Wait for 'bump' before the CPU reads 'p'.
// CHECK-NEXT: + | cudaDeviceSynchronize();
