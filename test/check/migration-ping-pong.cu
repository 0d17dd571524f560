// RUN: %verify --label=advice --platform=managed --checks=migration-ping-pong %s
// RUN: %verify --platform=managed %s
// RUN: not umguard check --platform=pre-pascal --checks=migration-ping-pong %s | FileCheck %s
// CHECK: each launch moves all managed memory that the host has touched
#include "Inputs/prelude.h"

void bothSidesInOneLoop_bad(int n) {
  int *p = managed();
  for (int i = 0; i < n; ++i) {
    work<<<1, 1>>>(p);
    cudaDeviceSynchronize();
    p[0] = i; // advice: migration-ping-pong
  }
}

void hostOnlyAtTheEnds_ok(int n) {
  int *p = managed();
  p[0] = 0;
  for (int i = 0; i < n; ++i)
    work<<<1, 1>>>(p);
  cudaDeviceSynchronize();
  printf("%d\n", p[0]);
}

void eachSideHasItsOwnBuffer_ok(int n) {
  int *p = managed(), *log = managed();
  for (int i = 0; i < n; ++i) {
    work<<<1, 1>>>(p);
    cudaDeviceSynchronize();
    log[0] = i;
  }
}
