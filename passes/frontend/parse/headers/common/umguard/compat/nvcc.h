// What nvcc gives every source without being asked.

#pragma once

#ifdef __MINGW32__
// The toolkit, as read for GCC, expects these of the C library.
inline int __isinf(double __x) { return __builtin_isinf(__x); }
extern "C" void *aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__);
// What a failed `assert` calls in a kernel.
__attribute__((device)) inline void _assert(const char *, const char *,
                                            unsigned) {
  __builtin_trap();
}
__attribute__((device)) inline void _wassert(const wchar_t *, const wchar_t *,
                                             unsigned) {
  __builtin_trap();
}
#endif

#if __has_include(<umguard/fallback/device.h>)
#include <umguard/fallback/device.h>
#else
#include <__clang_cuda_runtime_wrapper.h>
#endif

#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>
#include <umguard/compat/intrinsics.h>

// Clang drops the real attribute. On the host the variable is an ordinary one,
// so that it keeps its initialiser.
#undef __managed__
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device, annotate("umguard.managed")))
#else
#define __managed__ __attribute__((annotate("umguard.managed")))
#endif

// See makeSharedExtern in SourceRepairs.h.
#define _Ushared__ extern __shared__

#if defined(__MACACC__) && defined(__CUDA_ARCH__)
#define __MACA_ARCH__ 1000
#endif

// ClosureTraits.cpp sets the enumerators of each instance.
template <class> struct __umguard_closure {
  enum : int { __device = 0, __host_device = 0, __typed_device = 0 };
};
#define __nv_is_extended_device_lambda_closure_type(...)                       \
  (::__umguard_closure<__VA_ARGS__>::__device != 0)
#define __nv_is_extended_host_device_lambda_closure_type(...)                  \
  (::__umguard_closure<__VA_ARGS__>::__host_device != 0)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...)         \
  (::__umguard_closure<__VA_ARGS__>::__typed_device != 0)

#define UMGUARD_MIN_MAX(Result, Left, Right)                                   \
  static inline Result min(Left __a, Right __b) {                              \
    return Result(__b) < Result(__a) ? Result(__b) : Result(__a);              \
  }                                                                            \
  static inline Result max(Left __a, Right __b) {                              \
    return Result(__a) < Result(__b) ? Result(__b) : Result(__a);              \
  }
#define UMGUARD_MIN_MAX_OF(Narrow, Wide)                                       \
  UMGUARD_MIN_MAX(__decltype(Narrow), __decltype(Narrow), __decltype(Narrow))  \
  UMGUARD_MIN_MAX(__decltype(Wide), __decltype(Wide), __decltype(Wide))        \
  UMGUARD_MIN_MAX(__decltype(Wide), __decltype(Narrow), __decltype(Wide))      \
  UMGUARD_MIN_MAX(__decltype(Wide), __decltype(Wide), __decltype(Narrow))
UMGUARD_MIN_MAX_OF(0, 0U)
UMGUARD_MIN_MAX_OF(0L, 0UL)
UMGUARD_MIN_MAX_OF(0LL, 0ULL)
UMGUARD_MIN_MAX_OF(0.0F, 0.0)
#undef UMGUARD_MIN_MAX_OF
#undef UMGUARD_MIN_MAX

#define UMGUARD_NAMED_MIN_MAX(Prefix, T)                                       \
  static inline T Prefix##min(T __a, T __b) { return min(__a, __b); }          \
  static inline T Prefix##max(T __a, T __b) { return max(__a, __b); }
UMGUARD_NAMED_MIN_MAX(u, unsigned)
UMGUARD_NAMED_MIN_MAX(ll, long long)
UMGUARD_NAMED_MIN_MAX(ull, unsigned long long)
#undef UMGUARD_NAMED_MIN_MAX

#if CUDART_VERSION >= 13000 && __UMGUARD_OLD_CALLS__
// Kernels could once wait for those that they had launched.
template <int = 0> __device__ cudaError_t cudaDeviceSynchronize() {
  return cudaSuccess;
}
#endif
