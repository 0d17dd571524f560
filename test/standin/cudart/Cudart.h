// The stand-in CUDA runtime, for programs built with `nvcc -cudart=none`.
//
// Like the real one, it links to no driver: it opens libcuda.so.1, finds
// `cuGetProcAddress_v2` with `dlsym`, and asks that for everything else. It
// never calls `operator new`, which a program may have put in managed memory.

#ifndef UMGUARD_TEST_STANDIN_CUDART_CUDART_H
#define UMGUARD_TEST_STANDIN_CUDART_CUDART_H

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

namespace standin::cudart {

/// Makes a failure the thread's last error, and returns it.
cudaError_t remember(int Status);

/// Loads and initialises the driver on first use.
cudaError_t initialise();
/// Also makes sure that the thread has a context.
cudaError_t activate();

void *findEntry(const char *Name, int Version, bool PerThread);

/// The kernel that a host stub stands for; null if there is none.
CUfunction kernelFor(const void *Stub);
/// The device variable that a host shadow stands for; 0 if there is none.
CUdeviceptr variableFor(const void *Shadow, std::size_t *Size = nullptr);

inline CUdeviceptr address(const void *Pointer) {
  return reinterpret_cast<CUdeviceptr>(Pointer);
}

/// For types that the two APIs lay out alike.
template <typename To, typename From> To *sameAs(From *Pointer) {
  static_assert(sizeof(To) == sizeof(From));
  return reinterpret_cast<To *>(Pointer);
}

CUDA_MEMCPY3D planeCopy(void *To, std::size_t ToPitch, const void *From,
                        std::size_t FromPitch, std::size_t Width,
                        std::size_t Height, cudaMemcpyKind Kind);

} // namespace standin::cudart

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define STANDIN_PER_THREAD true
#else
#define STANDIN_PER_THREAD false
#endif

#define STANDIN_CALL(Prepare, Type, Name, Version, ...)                        \
  [&] {                                                                        \
    if (const cudaError_t Failure = Prepare())                                 \
      return remember(Failure);                                                \
    static const auto Entry =                                                  \
        reinterpret_cast<Type>(findEntry(Name, Version, STANDIN_PER_THREAD));  \
    return remember(Entry(__VA_ARGS__));                                       \
  }()

/// Calls one version of a driver function, in the thread's context.
#define DRIVER(Name, Version, ...)                                             \
  STANDIN_CALL(activate, PFN_##Name##_v##Version, #Name, Version, __VA_ARGS__)
/// The same, for a function that needs no context.
#define QUERY(Name, Version, ...)                                              \
  STANDIN_CALL(initialise, PFN_##Name##_v##Version, #Name, Version, __VA_ARGS__)

#endif
