// The runtime of MetaX MXMACA. The build derives umguard/maca/ from
// umguard/fallback/, so each call and constant is its CUDA twin, renamed.

#pragma once

// This brings the keywords, the vectors and what a launch needs.
#include <cuda_runtime.h>

#include <umguard/maca/types.h>

#define mcDeviceProp cudaDeviceProp
typedef struct cudaDeviceProp mcDeviceProp_t;
typedef enum mcDeviceAttr mcDeviceAttribute_t;
typedef struct mcPointerAttributes mcPointerAttribute_t;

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
