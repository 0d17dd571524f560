// RUN: %rewritten %s %t --passes=sync | FileCheck %s
// CHECK: refused: {{.*}} 'spin' may be waiting for the CPU, so a sync could hang; keep all that the CPU touches meanwhile in pinned memory
// CHECK: refused: {{.*}} 'spin' may be waiting for the CPU
// CHECK: refused: {{.*}} the launch and the access are in the body of one macro
// CHECK: refused: {{.*}} another thread may launch 'bump' at any time
// CHECK: note: not repaired: cannot repair this access with a sync
// CHECK: 4 violations left
// CHECK-NEXT: status 1
#include <thread>

#define LAUNCH_AND_READ(p) do { bump<<<1, 1>>>(p); *(p) += 1; cudaDeviceSynchronize(); } while (0)

__global__ void bump(int *p) { ++*p; }
__global__ void spin(volatile int *flag) {
  while (!*flag) {
  }
}

void managedFlag(int *p) {
  spin<<<1, 1>>>(p);
  *p = 1;
  cudaDeviceSynchronize();
}

void pinnedFlag(int *p) {
  int *flag;
  cudaMallocHost(&flag, sizeof(int));
  spin<<<1, 1>>>(flag);
  *p = 1;
  *flag = 1;
  cudaDeviceSynchronize();
}

void oneMacro(int *p) { LAUNCH_AND_READ(p); }

// A sync would spoil the capture, so it goes in front of that.
// CHECK-LABEL: void capture(
// CHECK: cudaStreamSynchronize(0);
// CHECK-NEXT: cudaStreamBeginCapture(
void capture(int *p, cudaStream_t s) {
  cudaGraph_t graph;
  bump<<<1, 1>>>(p);
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  *p = 2;
  cudaStreamEndCapture(s, &graph);
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void CUDART_CB note(
// CHECK-NOT: Synchronize
// CHECK: void hostFunction(
// CHECK: umguard::syncStreamIfLimited(t);
// CHECK-NEXT: cudaLaunchHostFunc(
void CUDART_CB note(void *p) {
  *static_cast<int *>(p) = 3;
}
void hostFunction(int *p, int *q, cudaStream_t s, cudaStream_t t) {
  bump<<<1, 1, 0, t>>>(q);
  cudaLaunchHostFunc(s, note, p);
  cudaDeviceSynchronize();
}

void threads(int *p, int *q) {
  std::thread other([q] {
    bump<<<1, 1>>>(q);
    cudaDeviceSynchronize();
  });
  *p = 4;
  other.join();
}

int main() {
  int *p, *q;
  cudaStream_t s, t;
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&t, cudaStreamNonBlocking);
  cudaMallocManaged(&p, sizeof(int));
  cudaMallocManaged(&q, sizeof(int));
  managedFlag(p);
  pinnedFlag(p);
  oneMacro(p);
  capture(p, s);
  hostFunction(p, q, s, t);
  threads(p, q);
}
