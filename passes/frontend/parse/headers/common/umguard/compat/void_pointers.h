// GCC and nvcc do arithmetic on `void *` in bytes. Clang refuses that in C++,
// so Leniency.cpp has it read `p + n` as `inBytes(p) + n`.

#pragma once

#ifdef __CUDA__
#pragma clang force_cuda_host_device begin
#endif
namespace __umguard {

// A template may do the same arithmetic on other pointers too.
template <class T> T *stepping(T *__p) { return __p; }
inline char *stepping(void *__p) { return (char *)__p; }
inline char *stepping(const void *__p) { return (char *)__p; }
inline char *stepping(volatile void *__p) { return (char *)__p; }

template <class T> struct BytePointer {
  T *&__p;

  T *operator+(long long __n) { return stepping(__p) + __n; }
  T *operator-(long long __n) { return stepping(__p) - __n; }
  T *&operator+=(long long __n) { return __p = *this + __n; }
  T *&operator-=(long long __n) { return __p = *this - __n; }
  T *&operator++() { return *this += 1; }
  T *&operator--() { return *this -= 1; }
  T *operator++(int) { return stepping(++*this) - 1; }
  T *operator--(int) { return stepping(--*this) + 1; }
  friend T *operator+(long long __n, BytePointer __b) { return __b + __n; }
  template <class U> __PTRDIFF_TYPE__ operator-(BytePointer<U> __b) {
    return stepping(__p) - stepping(__b.__p);
  }
};

template <class T> BytePointer<T> inBytes(T *const &__p) {
  BytePointer<T> __b = {const_cast<T *&>(__p)};
  return __b;
}

} // namespace __umguard
#ifdef __CUDA__
#pragma clang force_cuda_host_device end
#endif
