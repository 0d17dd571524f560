// No statement goes where another build would take it for a part of yours.
// RUN: exits 1 %umguard rewrite --passes=sync %s | grep -v '^+ *//' | FileCheck %s

__global__ void bump(int *Data) { ++*Data; }
int *Data, Sum, Verbose;

void afterHead() {
  bump<<<1, 1>>>(Data);
#ifdef QUIET
  if (Verbose)
#endif
    Sum = *Data;
}

void inSection() {
  bump<<<1, 1>>>(Data);
#pragma omp parallel sections
  {
#pragma omp section
    Sum = *Data;
  }
}

void beforeElse() {
  do {
#ifdef OPTIONAL
    if (Verbose)
#endif
      bump<<<1, 1>>>(Data);
#ifdef OPTIONAL
    else
      ++Sum;
#endif
  } while (*Data < 5);
}

int main(int Scenario, char **) {
  cudaMallocManaged(&Data, 4);
  if (Scenario == 1)
    afterHead();
  else if (Scenario == 2)
    inSection();
  else
    beforeElse();
}

// CHECK:      {{^\+}}  cudaDeviceSynchronize();
// CHECK-NEXT: #ifdef QUIET
// CHECK:      {{^\+}}  cudaDeviceSynchronize();
// CHECK-NEXT: #pragma omp parallel sections
// CHECK-NOT:  {{^\+}}
