// An allocator is followed however often it is called, though a large program
// stops following its other costly functions. So is the first call of a large one.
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

static int *build(int size, bool managed) {
  int *p = new int[size];
  if (managed)
    cudaMallocManaged(&p, size);
  TIMES_256(TIMES_4(p[p[0]] += p[1];))
  return p;
}

int main(int argc, char **) {
  TIMES_256(allocate();)
  int *last = allocate();
  int *built = build(argc, true);
  work<<<1, 1>>>(last);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: host writes
  *built = 0;
  cudaDeviceSynchronize();
  work<<<1, 1>>>(last);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: host reads
  return *last;
}
