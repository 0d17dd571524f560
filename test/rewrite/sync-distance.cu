// A kernel may get to memory by its distance from other memory, so the sync
// waits on every device. What is left is reported on the lines as they were saved.
//
// RUN: exits 1 umguard rewrite --passes=sync %s 2>%t.err | FileCheck %s
// RUN: FileCheck %s --check-prefix=LEFT --input-file=%t.err
__global__ void addAt(int *base, long distance) { ++base[distance]; }
__global__ void hold(volatile int *flag) {
  while (!*flag) {
  }
}

int main() {
  int *base, *far, *flag;
  cudaMalloc(&base, 4);
  cudaMallocManaged(&far, 4);
  cudaMallocManaged(&flag, 4);
  addAt<<<1, 1>>>(base, far - base);
  // CHECK: {{^\+ +}}cuda{{.*}}Synchronize(
  const int seen = *far;
  hold<<<1, 1>>>(flag);
  // LEFT: sync-distance.cu:[[@LINE+1]]:{{[0-9]+}}: error: host writes 'flag'
  *flag = 1;
  cudaDeviceSynchronize();
  return seen;
}
