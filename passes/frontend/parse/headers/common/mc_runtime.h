// The runtime of MetaX MXMACA. The build derives umguard/maca/ from
// umguard/fallback/, so each call and constant is its CUDA twin, renamed.

#pragma once

// This brings the keywords, the vectors and what a launch needs.
#include <cuda_runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <umguard/maca/types.h>

#define waveSize warpSize
#define mcDeviceProp cudaDeviceProp
typedef struct cudaDeviceProp mcDeviceProp_t;
typedef enum mcDeviceAttr mcDeviceAttribute_t;
typedef struct mcPointerAttributes mcPointerAttribute_t;
typedef void *mcDeviceptr_t;

#define mcMallocHostDefault mcHostAllocDefault
#define mcMallocHostPortable mcHostAllocPortable
#define mcMallocHostMapped mcHostAllocMapped
#define mcMallocHostWriteCombined mcHostAllocWriteCombined

#include <umguard/maca/calls.h>
#include <umguard/maca/templates.h>

#ifdef __cplusplus
extern "C" {
#endif

mcError_t mcMemPrefetchAsync(const void *, size_t, int,
                             mcStream_t UMGUARD_DEFAULT(0));
mcError_t mcMemAdvise(const void *, size_t, enum mcMemoryAdvise, int);

#ifdef __cplusplus
}
#endif

#define mcMemcpyHtoD(To, From, Size)                                           \
  mcMemcpy(To, From, Size, mcMemcpyHostToDevice)
#define mcMemcpyDtoH(To, From, Size)                                           \
  mcMemcpy(To, From, Size, mcMemcpyDeviceToHost)
#define mcMemcpyDtoD(To, From, Size)                                           \
  mcMemcpy(To, From, Size, mcMemcpyDeviceToDevice)
