// Prefetch, advice and discard, as CUDA 13 has them.

#pragma once

#include <umguard/compat/legacy.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cudaMemPrefetchAsync(const void *, size_t, struct cudaMemLocation,
                                 unsigned, cudaStream_t UMGUARD_DEFAULT(0));
cudaError_t cudaMemAdvise(const void *, size_t, enum cudaMemoryAdvise,
                          struct cudaMemLocation);
cudaError_t cudaMemPrefetchBatchAsync(void **, size_t *, size_t,
                                      struct cudaMemLocation *, size_t *,
                                      size_t, unsigned long long, cudaStream_t);
cudaError_t cudaMemDiscardBatchAsync(void **, size_t *, size_t,
                                     unsigned long long, cudaStream_t);
cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **, size_t *, size_t,
                                                struct cudaMemLocation *,
                                                size_t *, size_t,
                                                unsigned long long,
                                                cudaStream_t);

#ifdef __cplusplus
}
#endif
