// The variables of device code are found in each form in which nvcc writes it.
//
// RUN: %cxx -std=c++20 -I%root %S/Inputs/print-storage.cpp %build/runtime/support/libumguard_support.a \
// RUN:   %build/common/support/libumguard_common_support.a -ldl -o %t
// DEFINE: %{check} = %s -o %t.code && %t %t.code | sort \
// DEFINE:   | FileCheck %s --implicit-check-not=global --implicit-check-not=heap --implicit-check-not=ptx
// RUN: %nvcc -ptx %{check} --check-prefixes=CHECK,OLD,NEW
// RUN: %nvcc -cubin -DHEAP %{check} --check-prefixes=CHECK,HEAP
// RUN: %nvcc -fatbin -Xfatbin=-compress-all %{check} --check-prefixes=CHECK,OLD,NEW
// RUN: %nvcc -fatbin -Xfatbin=-compress-all --compress-mode=speed %{check} --check-prefixes=CHECK,OLD,NEW
// The PTX of another architecture does not describe a device's cubin.
// RUN: %nvcc -fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90 %{check} \
// RUN:   --check-prefixes=CHECK,NEW
// RUN: %nvcc -fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_75,code=compute_75 %{check} \
// RUN:   --check-prefixes=CHECK,NEW

// CHECK: constant Table
// CHECK: global Head
// HEAP: heap
// OLD: ptx for 86
// NEW: ptx for 90

#include <cstdio>

__constant__ int *Table[4];
__device__ int *Head;
__device__ int Counter;

extern "C" __global__ void run(double *Values, int *) {
#ifdef HEAP
  Head = new int;
#endif
  *Head = *Table[Counter++];
  Head = Table[0];
  Values[0] = sin(Values[0]);
  printf("seven: ");
}
