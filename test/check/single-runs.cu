// A fault that the general run leaves undecided is confirmed with real options,
// and can then be repaired.
// RUN: %verify --label=faulty %s
// RUN: %verify %s -- -DWAITS
// RUN: exits 1 umguard check --no-fixes %s | FileCheck %s
// CHECK: note: this happens with the arguments '--async --verify'
// RUN: umguard rewrite --passes=repairs %s | FileCheck %s --check-prefix=EDIT
// EDIT: + {{.*}}Synchronize(
#include <cstdio>
#include <string>
#include <vector>

__global__ void work(int *p) { *p += 1; }

int main(int argc, char **argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  bool async = false, verify = false;
  for (const std::string &word : words)
    if (word == "--async")
      async = true;
    else if (word == "--verify")
      verify = true;
  int *p;
  cudaMallocManaged(&p, sizeof *p);
  work<<<1, 1>>>(p);
  if (!async)
    cudaDeviceSynchronize();
#ifdef WAITS
  cudaStreamSynchronize(0);
#endif
  if (verify)
    printf("%d\n", *p); // faulty: host-access-while-gpu-active
}
