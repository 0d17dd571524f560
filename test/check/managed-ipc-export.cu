// REQUIRES: nvcc
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <cuda.h>

static cudaIpcMemHandle_t handle;
static __managed__ int table[64];

void managedMemory_bad() {
  cudaIpcGetMemHandle(&handle, managed()); // expect: managed-ipc-export
}

void throughTheDriver_bad() {
  CUipcMemHandle raw;
  cuIpcGetMemHandle(&raw, (CUdeviceptr)(managed() + 4)); // expect: managed-ipc-export
}

void managedVariable_bad() {
  cudaIpcGetMemHandle(&handle, table); // expect: managed-ipc-export
}

void underAnOption_bad(bool unified) {
  cudaIpcGetMemHandle(&handle, unified ? managed() : device()); // expect: managed-ipc-export
}

void onlyDeviceMemory_ok(bool unified) {
  int *data = unified ? managed() : device();
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, data);
  if (attributes.type == cudaMemoryTypeDevice)
    cudaIpcGetMemHandle(&handle, data);
}

void memoryOfTheCaller_ok(void *data) { cudaIpcGetMemHandle(&handle, data); }
