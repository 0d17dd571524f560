// The built-ins of device code, for machines without a toolkit. Clang's own
// headers supply the mathematics and most intrinsics.

#pragma once

// clang-format off
#include <__clang_cuda_math_forward_declares.h>

#define __CUDACC__
#include <climits>
#include <cmath>
#include <cstdlib>
#include <stdlib.h>
#include <string.h>

#include <cuda.h>
#include <cuda_runtime.h>

#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
// clang-format on

extern "C" {
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);
__device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const char *);
__device__ void *malloc(size_t) __attribute__((nothrow, malloc));
__device__ void free(void *) __attribute__((nothrow));
__device__ static inline void __assert_fail(const char *, const char *,
                                            unsigned, const char *) {
  __builtin_trap();
}
}

namespace std {
__device__ static inline void *malloc(size_t __n) { return ::malloc(__n); }
__device__ static inline void free(void *__p) { ::free(__p); }
} // namespace std

#define UMGUARD_INDEX(Name)                                                    \
  __device__ inline __cuda_builtin_##Name##_t::operator dim3() const {         \
    return dim3(x, y, z);                                                      \
  }                                                                            \
  __device__ inline __cuda_builtin_##Name##_t::operator uint3() const {        \
    return {x, y, z};                                                          \
  }
UMGUARD_INDEX(threadIdx)
UMGUARD_INDEX(blockIdx)
UMGUARD_INDEX(blockDim)
UMGUARD_INDEX(gridDim)
#undef UMGUARD_INDEX

#define UMGUARD_DEVICE static __device__ inline
#define UMGUARD_SCOPES(Define, ...)                                            \
  Define(, __VA_ARGS__) Define(_block, __VA_ARGS__) Define(_system, __VA_ARGS__)
#define UMGUARD_ATOMIC(Scope, Name, T, Expression)                             \
  UMGUARD_DEVICE T Name##Scope(T *__p, T __v) { return Expression; }
#define UMGUARD_FETCH(Name, Operation, T)                                      \
  UMGUARD_SCOPES(UMGUARD_ATOMIC, Name, T,                                      \
                 __atomic_##Operation(__p, __v, __ATOMIC_RELAXED))
#define UMGUARD_COMPARE_AND_SWAP(Scope, T)                                     \
  UMGUARD_DEVICE T atomicCAS##Scope(T *__p, T __old, T __new) {                \
    return __sync_val_compare_and_swap(__p, __old, __new);                     \
  }
#define UMGUARD_INTEGER_ATOMICS(T)                                             \
  UMGUARD_FETCH(atomicAdd, fetch_add, T)                                       \
  UMGUARD_FETCH(atomicSub, fetch_sub, T)                                       \
  UMGUARD_FETCH(atomicMin, fetch_min, T)                                       \
  UMGUARD_FETCH(atomicMax, fetch_max, T)                                       \
  UMGUARD_FETCH(atomicAnd, fetch_and, T)                                       \
  UMGUARD_FETCH(atomicOr, fetch_or, T)                                         \
  UMGUARD_FETCH(atomicXor, fetch_xor, T)                                       \
  UMGUARD_FETCH(atomicExch, exchange_n, T)                                     \
  UMGUARD_SCOPES(UMGUARD_COMPARE_AND_SWAP, T)
UMGUARD_INTEGER_ATOMICS(int)
UMGUARD_INTEGER_ATOMICS(unsigned)
UMGUARD_INTEGER_ATOMICS(long long)
UMGUARD_INTEGER_ATOMICS(unsigned long long)
UMGUARD_FETCH(atomicAdd, fetch_add, float)
UMGUARD_FETCH(atomicAdd, fetch_add, double)
UMGUARD_SCOPES(UMGUARD_ATOMIC, atomicExch, float, __fAtomicExch(__p, __v))
UMGUARD_SCOPES(UMGUARD_ATOMIC, atomicInc, unsigned, __uAtomicInc(__p, __v))
UMGUARD_SCOPES(UMGUARD_ATOMIC, atomicDec, unsigned, __uAtomicDec(__p, __v))

// Clang's headers have these for `int` alone.
#define UMGUARD_MIN_MAX(T, Left, Right)                                        \
  UMGUARD_DEVICE T min(Left __a, Right __b) {                                  \
    return (T)__b < (T)__a ? __b : __a;                                        \
  }                                                                            \
  UMGUARD_DEVICE T max(Left __a, Right __b) {                                  \
    return (T)__a < (T)__b ? __b : __a;                                        \
  }
#define UMGUARD_MIXED_MIN_MAX(Narrow, Wide)                                    \
  UMGUARD_MIN_MAX(Wide, Wide, Wide)                                            \
  UMGUARD_MIN_MAX(Wide, Narrow, Wide)                                          \
  UMGUARD_MIN_MAX(Wide, Wide, Narrow)
UMGUARD_MIN_MAX(long, long, long)
UMGUARD_MIN_MAX(long long, long long, long long)
UMGUARD_MIN_MAX(float, float, float)
UMGUARD_MIXED_MIN_MAX(int, unsigned)
UMGUARD_MIXED_MIN_MAX(long, unsigned long)
UMGUARD_MIXED_MIN_MAX(long long, unsigned long long)
UMGUARD_MIXED_MIN_MAX(float, double)

UMGUARD_DEVICE void __nanosleep(unsigned __ns) {
  asm volatile("nanosleep.u32 %0;" ::"r"(__ns));
}
UMGUARD_DEVICE float rsqrt(float __x) { return rsqrtf(__x); }
static inline double rsqrt(double __x) { return 1 / sqrt(__x); }
static inline float rsqrtf(float __x) { return 1 / sqrtf(__x); }

#undef UMGUARD_MIXED_MIN_MAX
#undef UMGUARD_MIN_MAX

#include <__clang_cuda_cmath.h>
#include <__clang_cuda_complex_builtins.h>
#include <__clang_cuda_intrinsics.h>
