// RUN: %rewritten %s %t --passes=sync > %t.out
// RUN: FileCheck %s < %t.out
// RUN: FileCheck --check-prefix=INDENT --strict-whitespace %s < %t.out
// CHECK: 0 violations left
// CHECK-NEXT: status 0
#include <algorithm>
#include <cstdio>

#define PRINT(p) std::printf("%d", *(p))
#define TWO_STEPS(p) std::puts("first"); PRINT(p)

__global__ void bump(int *p) { ++*p; }

// CHECK-LABEL: int returned(
// CHECK-NEXT: bump<<<
// CHECK-NEXT: // Wait for 'bump' before the CPU reads 'p'.
// CHECK-NEXT: cudaDeviceSynchronize();
// CHECK-NEXT: return *p;
int returned(int *p) {
  bump<<<1, 1>>>(p);
  return *p;
}

// CHECK-LABEL: void unbraced(
// CHECK: if (loud) {
// CHECK-NEXT: // Wait
// CHECK-NEXT: cudaDeviceSynchronize();
// CHECK-NEXT: PRINT(p);
// CHECK-NEXT: }
// CHECK-NEXT: else
void unbraced(int *p, bool loud) {
  bump<<<1, 1>>>(p);
  if (loud) PRINT(p);
  else std::puts("quiet");
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void loopTest(
// CHECK: do {
// CHECK-NEXT: bump<<<
// CHECK-NEXT: // Wait
// CHECK-NEXT: cudaDeviceSynchronize();
// CHECK-NEXT: } while
void loopTest(int *p) {
  do {
    bump<<<1, 1>>>(p);
  } while (*p < 100);
}

// CHECK-LABEL: void hoisted(
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: #pragma unroll
// CHECK-NEXT: for (int i
// CHECK-NOT: Synchronize
void hoisted(int *p, int n) {
  bump<<<1, 1>>>(p);
#pragma unroll
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      std::printf("%d", *p);
  std::printf("%d", *p);
}

// CHECK-LABEL: void cases(
// CHECK: case 1:
// CHECK-NEXT: // Wait
// CHECK-NEXT: cudaDeviceSynchronize();
// CHECK: default: /* Wait {{.*}} */ cudaDeviceSynchronize(); *p = 2;
void cases(int *p, int mode) {
  bump<<<1, 1>>>(p);
  switch (mode) {
  case 1:
    *p = 1;
    break;
  default: *p = 2;
  }
}

// CHECK-LABEL: struct Copy {
// CHECK-NOT: Synchronize
// CHECK: int initialiser(
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: Copy copy(p);
struct Copy {
  explicit Copy(const int *p) : value(*p) {}
  int value;
};
int initialiser(int *p) {
  bump<<<1, 1>>>(p);
  Copy copy(p);
  return copy.value;
}

// CHECK-LABEL: __host__ __device__ int peek(
// CHECK-NOT: Synchronize
// CHECK: int bothSides(
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: return peek(p);
__host__ __device__ int peek(const int *p) {
  const int value = *p;
  return value;
}
int bothSides(int *p) {
  bump<<<1, 1>>>(p);
  return peek(p);
}

// CHECK-LABEL: void callback(
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: std::for_each(
void callback(int *p) {
  int indices[] = {0, 0};
  bump<<<1, 1>>>(p);
  std::for_each(indices, indices + 2, [p](int i) {
    std::printf("%d", p[i]);
  });
}

// CHECK-LABEL: void argument(
// CHECK: for (
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: bump<<<*p, 1>>>(p);
void argument(int *p, int n) {
  for (int i = 0; i < n; ++i)
    bump<<<*p, 1>>>(p);
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void macro(
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: TWO_STEPS(p);
void macro(int *p) {
  bump<<<1, 1>>>(p);
  TWO_STEPS(p);
}

// CHECK-LABEL: T generic(
// CHECK: cudaDeviceSynchronize();
// CHECK-NOT: Synchronize
// CHECK: return T(*p);
template <typename T> T generic(int *p) {
  bump<<<1, 1>>>(p);
  return T(*p);
}

// CHECK-LABEL: struct Reporter {
// CHECK: /* Wait {{.*}} */ cudaDeviceSynchronize(); PRINT(p);
struct Reporter {
  int *p;
  ~Reporter() { PRINT(p); std::puts(""); }
};
void destructor(int *p) {
  Reporter last{p};
  bump<<<1, 1>>>(p);
}

// CHECK-LABEL: float timed(
// CHECK: cudaEventRecord(stop);
// CHECK-NEXT: // Wait
// CHECK-NEXT: cudaDeviceSynchronize();
// CHECK-NEXT: cudaEventElapsedTime(
float timed(int *p, cudaEvent_t start, cudaEvent_t stop) {
  float taken = 0;
  cudaEventRecord(start);
  bump<<<1, 1>>>(p);
  cudaEventRecord(stop);
  cudaEventElapsedTime(&taken, start, stop);
  return taken / *p;
}

// INDENT-LABEL: {{^}}int chained(
// INDENT: {{^}}    if (*p > 1)
// INDENT-NEXT: {{^}}      return 1;
// INDENT-NEXT: {{^}}    else
int chained(int *p, bool skip) {
  bump<<<1, 1>>>(p);
  if (skip)
    return 0;
  else if (*p > 1)
    return 1;
  else
    return 2;
}

int main(int argc, char **) {
  int *p;
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaMallocManaged(&p, sizeof(int));
  returned(p);
  unbraced(p, argc > 1);
  loopTest(p);
  hoisted(p, argc);
  cases(p, argc);
  initialiser(p);
  bothSides(p);
  callback(p);
  argument(p, argc);
  macro(p);
  generic<float>(p);
  generic<long>(p);
  destructor(p);
  timed(p, start, stop);
  chained(p, argc > 2);
}
