// Macros that no file defines, in a file with a NOLINT comment.
// RUN: exits 1 %umguard check --no-cache %s -- -DGIVEN=1 | FileCheck %s

static int Calls; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

__global__ void fill(int *P) { *P = 1; }

int main() {
  Calls = __LINE__ + __COUNTER__ + sizeof(__FILE__) + GIVEN + __INT_MAX__ % 2;
  _Pragma("GCC diagnostic push");
#if __has_include(<nothing.h>) || __has_attribute(nothing)
  return 0;
#endif
  int *P;
  cudaMallocManaged(&P, sizeof(int));
  fill<<<1, 1>>>(P);
  // CHECK: :[[@LINE+1]]:{{.*}}[host-access-while-gpu-active]
  return *P;
}
