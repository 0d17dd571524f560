// Device built-ins that nvcc has and Clang lacks. Only their effect on memory
// matters here. As templates, they give way to any function of Clang's.

#pragma once

namespace __umguard {
template <class T> struct Operand {
  typedef T Type;
};
} // namespace __umguard
#define UMGUARD_OPERAND typename __umguard::Operand<T>::Type

#define UMGUARD_LOAD(Name)                                                     \
  template <class T> __device__ T Name(const T *__p) { return *__p; }
UMGUARD_LOAD(__ldca)
UMGUARD_LOAD(__ldcg)
UMGUARD_LOAD(__ldcs)
UMGUARD_LOAD(__ldcv)
UMGUARD_LOAD(__ldlu)
#undef UMGUARD_LOAD

#define UMGUARD_STORE(Name)                                                    \
  template <class T> __device__ void Name(T *__p, UMGUARD_OPERAND __v) {       \
    *__p = __v;                                                                \
  }
UMGUARD_STORE(__stcg)
UMGUARD_STORE(__stcs)
UMGUARD_STORE(__stwb)
UMGUARD_STORE(__stwt)
#undef UMGUARD_STORE

template <int = 0> __device__ float __tanhf(float __x) {
  return __builtin_tanhf(__x);
}

#define UMGUARD_VECTOR_ADD(Name)                                               \
  template <int = 0> __device__ float2 Name(float2 *__p, float2 __v) {         \
    return {atomicAdd(&__p->x, __v.x), atomicAdd(&__p->y, __v.y)};             \
  }                                                                            \
  template <int = 0> __device__ float4 Name(float4 *__p, float4 __v) {         \
    return {atomicAdd(&__p->x, __v.x), atomicAdd(&__p->y, __v.y),              \
            atomicAdd(&__p->z, __v.z), atomicAdd(&__p->w, __v.w)};             \
  }
UMGUARD_VECTOR_ADD(atomicAdd)
UMGUARD_VECTOR_ADD(atomicAdd_block)
UMGUARD_VECTOR_ADD(atomicAdd_system)
#undef UMGUARD_VECTOR_ADD

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define UMGUARD_ATOMIC(Name)                                                   \
  template <class T>                                                           \
  __device__ T __nv_atomic_fetch_##Name(T *__p, UMGUARD_OPERAND __v, int,      \
                                        int = 0) {                             \
    return __atomic_fetch_##Name(__p, __v, __ATOMIC_SEQ_CST);                  \
  }                                                                            \
  template <class T>                                                           \
  __device__ void __nv_atomic_##Name(T *__p, UMGUARD_OPERAND __v, int,         \
                                     int = 0) {                                \
    __atomic_fetch_##Name(__p, __v, __ATOMIC_SEQ_CST);                         \
  }
UMGUARD_ATOMIC(add)
UMGUARD_ATOMIC(sub)
UMGUARD_ATOMIC(and)
UMGUARD_ATOMIC(or)
UMGUARD_ATOMIC(xor)
UMGUARD_ATOMIC(min)
UMGUARD_ATOMIC(max)
#undef UMGUARD_ATOMIC

template <class T> __device__ T __nv_atomic_load_n(const T *__p, int, int = 0) {
  return __atomic_load_n(__p, __ATOMIC_SEQ_CST);
}
template <class T>
__device__ void __nv_atomic_store_n(T *__p, UMGUARD_OPERAND __v, int, int = 0) {
  __atomic_store_n(__p, __v, __ATOMIC_SEQ_CST);
}
template <class T>
__device__ T __nv_atomic_exchange_n(T *__p, UMGUARD_OPERAND __v, int, int = 0) {
  return __atomic_exchange_n(__p, __v, __ATOMIC_SEQ_CST);
}
template <class T>
__device__ bool __nv_atomic_compare_exchange_n(T *__p, T *__expected,
                                               UMGUARD_OPERAND __v, bool, int,
                                               int, int = 0) {
  return __atomic_compare_exchange_n(__p, __expected, __v, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}
template <int = 0> __device__ void __nv_atomic_thread_fence(int, int = 0) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
#undef UMGUARD_OPERAND
