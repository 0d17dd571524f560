// A memset, or a copy between devices, that is not named as asynchronous still is.
//
// RUN: %verify %s
// RUN: not %umguard check %s 2>&1 | FileCheck %s -DLEVEL=warning
// RUN: not %umguard check --platform=managed %s 2>&1 | FileCheck %s -DLEVEL=warning
// RUN: not %umguard check --strict %s 2>&1 | FileCheck %s -DLEVEL=error
#include "Inputs/prelude.h"

int afterMemset_bad() {
  int *p = managed();
  cudaMemset(p, 0, 64);
  // CHECK: :[[#@LINE+1]]:{{.*}} [[LEVEL]]: host reads 'p' while 'cudaMemset'
  return *p; // expect: host-access-while-gpu-active
}

int afterCopy_bad() {
  int *p = managed();
  cudaMemcpy(p, device(), 64, cudaMemcpyDeviceToDevice);
  // CHECK: :[[#@LINE+1]]:{{.*}} [[LEVEL]]: host reads 'p' while 'cudaMemcpy'
  return *p; // expect: host-access-while-gpu-active
}

int afterCopyByAddress_bad() {
  int *p = managed();
  cudaMemcpy(p, device(), 64, cudaMemcpyDefault);
  // CHECK: :[[#@LINE+1]]:{{.*}} [[LEVEL]]: host reads 'p' while 'cudaMemcpy'
  return *p; // expect: host-access-while-gpu-active
}

void aKernelTooInLaterRounds_bad(int rounds) {
  int *p = managed();
  for (int i = 0; i < rounds; ++i) {
    cudaMemset(p, 0, 64);
    // CHECK: :[[#@LINE+1]]:{{.*}} error: host writes 'p'
    *p = 1; // expect: host-access-while-gpu-active
    work<<<1, 1>>>(p);
  }
}

int afterASync_ok() {
  int *p = managed();
  cudaMemset(p, 0, 64);
  cudaDeviceSynchronize();
  cudaMemset(device(), 0, 64);
  return *p;
}
