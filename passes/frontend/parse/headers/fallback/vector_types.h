// CUDA's short vectors, with its sizes and alignments.

#pragma once

#include <host_defines.h>

#define UMGUARD_MAKE static __inline__ __host__ __device__
#define UMGUARD_VECTORS(Name, T)                                               \
  typedef struct Name##1 { T x; }                                              \
  Name##1;                                                                     \
  typedef struct __align__(2 * sizeof(T)) Name##2 { T x, y; }                  \
  Name##2;                                                                     \
  typedef struct Name##3 { T x, y, z; }                                        \
  Name##3;                                                                     \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Name##4 {       \
    T x, y, z, w;                                                              \
  }                                                                            \
  Name##4;                                                                     \
  UMGUARD_MAKE Name##1 make_##Name##1(T __x) { return (Name##1){__x}; }        \
  UMGUARD_MAKE Name##2 make_##Name##2(T __x, T __y) {                          \
    return (Name##2){__x, __y};                                                \
  }                                                                            \
  UMGUARD_MAKE Name##3 make_##Name##3(T __x, T __y, T __z) {                   \
    return (Name##3){__x, __y, __z};                                           \
  }                                                                            \
  UMGUARD_MAKE Name##4 make_##Name##4(T __x, T __y, T __z, T __w) {            \
    return (Name##4){__x, __y, __z, __w};                                      \
  }
UMGUARD_VECTORS(char, signed char)
UMGUARD_VECTORS(uchar, unsigned char)
UMGUARD_VECTORS(short, short)
UMGUARD_VECTORS(ushort, unsigned short)
UMGUARD_VECTORS(int, int)
UMGUARD_VECTORS(uint, unsigned)
UMGUARD_VECTORS(long, long)
UMGUARD_VECTORS(ulong, unsigned long)
UMGUARD_VECTORS(longlong, long long)
UMGUARD_VECTORS(ulonglong, unsigned long long)
UMGUARD_VECTORS(float, float)
UMGUARD_VECTORS(double, double)
#undef UMGUARD_VECTORS
#undef UMGUARD_MAKE

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned __x = 1, unsigned __y = 1,
                                     unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ constexpr dim3(uint3 __v)
      : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
