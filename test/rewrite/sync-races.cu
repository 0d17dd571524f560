// A wait that only a limited device needs must not hide a race on the others.
// RUN: %rewritten %s %t --passes=sync | FileCheck %s
// RUN: %umguard check --platform=limited,managed %t/out/sync-races.cu
// CHECK: status 0
#include <mutex>
#include <thread>

struct Pair {
  int *from, *to;
};
__global__ void copy(const Pair *p) { *p->to = *p->from; }
__global__ void bump(int *p) { ++*p; }

// The first access only reads what the kernel reads, but the next writes it.
// CHECK-LABEL: void swapMembers(
// CHECK-NOT: IfLimited
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: int *old = p->from;
void swapMembers(Pair *p) {
  copy<<<1, 1>>>(p);
  int *old = p->from;
  p->from = p->to;
  p->to = old;
}

// CHECK-LABEL: int workMeanwhile(
// CHECK: umguard::syncDeviceIfLimited();
// CHECK-NEXT: for (
// CHECK: cudaDeviceSynchronize();
// CHECK-NEXT: return *result;
int workMeanwhile(int *result, int *other, int n) {
  bump<<<1, 1>>>(result);
  for (int i = 0; i < n; ++i)
    *other += i;
  return *result;
}

// CHECK-LABEL: void testSeldom(
// CHECK: if (due) {
// CHECK-NEXT: cudaDeviceSynchronize();
// CHECK-NEXT: }
// CHECK-NEXT: if (due && *p > 99)
void testSeldom(int *p, int n) {
  for (int i = 0; i < n; ++i) {
    const bool due = i % 10 == 0;
    bump<<<1, 1>>>(p);
    if (due && *p > 99)
      break;
  }
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void underLock(
// CHECK: Synchronize(
// CHECK: other.join();
void underLock(int *p) {
  std::mutex gpu;
  std::thread other([&] {
    const std::lock_guard<std::mutex> hold(gpu);
    *p += 1;
  });
  {
    const std::lock_guard<std::mutex> hold(gpu);
    bump<<<1, 1>>>(p);
  }
  other.join();
  cudaDeviceSynchronize();
}

int main(int argc, char **) {
  Pair *p;
  cudaMallocManaged(&p, sizeof(Pair));
  cudaMallocManaged(&p->from, 4);
  cudaMallocManaged(&p->to, 4);
  swapMembers(p);
  workMeanwhile(p->from, p->to, argc);
  testSeldom(p->from, argc);
  underLock(p->from);
}
