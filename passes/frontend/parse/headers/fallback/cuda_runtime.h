// The CUDA runtime, for machines without a toolkit.

#pragma once

#include <limits.h>
#include <stddef.h>
#include <vector_types.h>
#ifdef __cplusplus
#include <initializer_list>
#include <utility>
#endif

#define CUDART_VERSION 13000
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __CUDART_API_PER_THREAD_DEFAULT_STREAM
#endif

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment,
      sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  int major, minor, warpSize, multiProcessorCount, regsPerBlock,
      regsPerMultiprocessor, maxThreadsPerBlock, maxThreadsPerMultiProcessor,
      maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], clockRate,
      memoryClockRate, memoryBusWidth, l2CacheSize, computeMode, deviceOverlap,
      kernelExecTimeoutEnabled, asyncEngineCount, concurrentKernels, ECCEnabled,
      pciBusID, pciDeviceID, pciDomainID, tccDriver, isMultiGpuBoard,
      streamPrioritiesSupported, cooperativeLaunch,
      cooperativeMultiDeviceLaunch, memoryPoolsSupported, hostRegisterSupported,
      integrated, canMapHostMemory, unifiedAddressing, managedMemory,
      concurrentManagedAccess, pageableMemoryAccess,
      pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost,
      hostNativeAtomicSupported, canUseHostPointerForRegisteredMem;
};

typedef enum cudaDataType_t {
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
  CUDA_R_16F = 2,
  CUDA_C_32F = 4,
  CUDA_C_64F = 5,
  CUDA_R_32I = 10
} cudaDataType;

#include <umguard/fallback/types.h>

#include <umguard/fallback/calls.h>
#include <umguard/fallback/hint_calls.h>
#include <umguard/fallback/templates.h>
#include <umguard/fallback/texture_objects.h>

#include <umguard/compat/runtime.h>
