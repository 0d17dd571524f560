// RUN: %verify --label=limited %s
// RUN: %verify --platform=windows --label=limited --label=windows %s
// RUN: %verify --platform=managed %s
// RUN: %verify %s -- -DCHOOSE
#include "Inputs/prelude.h"

static bool arePeers() {
#ifdef CHOOSE
  setenv("CUDA_MANAGED_FORCE_DEVICE_ALLOC", "1", 1);
#endif
  int answer;
  cudaDeviceCanAccessPeer(&answer, 1, 0);
  return answer;
}

void goesOnWithoutPeers_bad() {
  int *p = managed();
  if (!arePeers())
    printf("no peer access\n");
  if (arePeers())
    return;
  cudaSetDevice(1);
  work<<<1, 1>>>(p); // limited: multi-gpu-fallback
}

void onlyAmongPeers_ok() {
  int *p = managed();
  if (arePeers())
    cudaSetDevice(1);
  work<<<1, 1>>>(p);
}

void neverAsks_undecided() {
  int *p = managed();
  cudaSetDevice(1);
#ifdef CHOOSE
  arePeers();
#endif
  work<<<1, 1>>>(p); // limited: incomplete
}

void keepsToOneDevice_badOnWindows() {
  if (arePeers())
    return;
  int *p;
  cudaMallocManaged(&p, sizeof(int)); // windows: multi-gpu-fallback
}
