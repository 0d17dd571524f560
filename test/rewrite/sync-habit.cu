// A file that waits for the device after its other launches gets the same call
// in the same place, and not a wait for the stream just before the access.
// RUN: %rewritten %s %t --passes=sync | FileCheck %s
// CHECK: 0 violations left
void report(const char *) {}
__global__ void bump(int *p) { ++*p; }

// A lock-free update waits for nobody, in any memory.
__global__ void lift(int *most, int value) {
  int old = *most, seen;
  do {
    seen = old;
    old = atomicCAS(most, seen, max(seen, value));
  } while (old != seen);
}

// Nor do a table and a lock in device memory wait for the CPU.
__global__ void insert(int *table, int *lock, int key, int *count) {
  for (int slot = key % 64; atomicCAS(&table[slot], 0, key) != 0;)
    slot = (slot + 1) % 64;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  ++*count;
  atomicExch(lock, 0);
}

int main() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  int *p, *table, *lock;
  cudaMallocManaged(&p, 4);
  cudaMalloc(&table, 256);
  cudaMalloc(&lock, 4);
  bump<<<1, 1, 0, s>>>(p);
  cudaDeviceSynchronize();
  bump<<<1, 1, 0, s>>>(p);
  cudaGetLastError();
  cudaDeviceSynchronize();
  // CHECK: lift<<<
  // CHECK-NEXT: // Wait for 'lift'
  // CHECK-NEXT: cudaDeviceSynchronize();
  // CHECK-NEXT: report("lifted");
  lift<<<1, 1, 0, s>>>(p, 7);
  report("lifted");
  ++*p;
  // CHECK: insert<<<
  // CHECK-NEXT: // Wait for 'insert'
  // CHECK-NEXT: cudaDeviceSynchronize();
  insert<<<1, 1, 0, s>>>(table, lock, 3, p);
  return *p;
}
