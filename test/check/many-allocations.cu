// An allocator is followed however often it is called, though a large program
// stops following its other costly functions.
//
// RUN: exits 1 umguard check --statistics --budget=4000000 %s 2>&1 | FileCheck %s --implicit-check-not=incomplete --implicit-check-not='budget is enough for'
#define TIMES_4(X) X X X X
#define TIMES_256(X) TIMES_4(TIMES_4(TIMES_4(TIMES_4(X))))

__global__ void work(int *p) { *p += 1; }

static int *allocate() {
  int *p;
  cudaMallocManaged(&p, 1024);
  TIMES_256(p[p[0]] += p[1];)
  return p;
}

int main() {
  TIMES_256(allocate();)
  int *last = allocate();
  work<<<1, 1>>>(last);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: host reads
  return *last;
}
