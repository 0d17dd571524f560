// The common real routines of cuBLAS, for machines without a toolkit.

#pragma once

#include <cuComplex.h>
#include <cuda_runtime.h>

#define CUBLAS_API_H_

typedef struct cublasContext *cublasHandle_t;
typedef enum {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
  CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;
typedef enum {
  CUBLAS_OP_N = 0,
  CUBLAS_OP_T = 1,
  CUBLAS_OP_C = 2
} cublasOperation_t;
typedef enum {
  CUBLAS_POINTER_MODE_HOST = 0,
  CUBLAS_POINTER_MODE_DEVICE = 1
} cublasPointerMode_t;
typedef enum {
  CUBLAS_FILL_MODE_LOWER = 0,
  CUBLAS_FILL_MODE_UPPER = 1
} cublasFillMode_t;

#ifdef __cplusplus
extern "C" {
#endif

const char *cublasGetStatusString(cublasStatus_t);
cublasStatus_t cublasCreate(cublasHandle_t *);
cublasStatus_t cublasDestroy(cublasHandle_t);
cublasStatus_t cublasSetStream(cublasHandle_t, cudaStream_t);
cublasStatus_t cublasGetStream(cublasHandle_t, cudaStream_t *);
cublasStatus_t cublasSetPointerMode(cublasHandle_t, cublasPointerMode_t);
cublasStatus_t cublasSetVector(int, int, const void *, int, void *, int);
cublasStatus_t cublasGetVector(int, int, const void *, int, void *, int);
cublasStatus_t cublasSetMatrix(int, int, int, const void *, int, void *, int);
cublasStatus_t cublasGetMatrix(int, int, int, const void *, int, void *, int);

#define UMGUARD_BLAS(Name, ...)                                                \
  cublasStatus_t cublas##Name(cublasHandle_t, __VA_ARGS__);
#define UMGUARD_BLAS_FOR(P, I, T)                                              \
  UMGUARD_BLAS(I##amax, int, const T *, int, int *)                            \
  UMGUARD_BLAS(I##amin, int, const T *, int, int *)                            \
  UMGUARD_BLAS(P##asum, int, const T *, int, T *)                              \
  UMGUARD_BLAS(P##nrm2, int, const T *, int, T *)                              \
  UMGUARD_BLAS(P##dot, int, const T *, int, const T *, int, T *)               \
  UMGUARD_BLAS(P##scal, int, const T *, T *, int)                              \
  UMGUARD_BLAS(P##copy, int, const T *, int, T *, int)                         \
  UMGUARD_BLAS(P##swap, int, T *, int, T *, int)                               \
  UMGUARD_BLAS(P##axpy, int, const T *, const T *, int, T *, int)              \
  UMGUARD_BLAS(P##ger, int, int, const T *, const T *, int, const T *, int,    \
               T *, int)                                                       \
  UMGUARD_BLAS(P##gemv, cublasOperation_t, int, int, const T *, const T *,     \
               int, const T *, int, const T *, T *, int)                       \
  UMGUARD_BLAS(P##gemm, cublasOperation_t, cublasOperation_t, int, int, int,   \
               const T *, const T *, int, const T *, int, const T *, T *, int) \
  UMGUARD_BLAS(P##geam, cublasOperation_t, cublasOperation_t, int, int,        \
               const T *, const T *, int, const T *, const T *, int, T *, int)
UMGUARD_BLAS_FOR(S, Is, float)
UMGUARD_BLAS_FOR(D, Id, double)

#ifdef __cplusplus
}
#endif
