// The runtime's overloads for C++.

#pragma once

static __inline__ struct cudaExtent make_cudaExtent(size_t __w, size_t __h,
                                                    size_t __d) {
  return (struct cudaExtent){__w, __h, __d};
}
static __inline__ struct cudaPos make_cudaPos(size_t __x, size_t __y,
                                              size_t __z) {
  return (struct cudaPos){__x, __y, __z};
}
static __inline__ struct cudaPitchedPtr
make_cudaPitchedPtr(void *__p, size_t __pitch, size_t __w, size_t __h) {
  return (struct cudaPitchedPtr){__p, __pitch, __w, __h};
}

#ifdef __cplusplus
extern "C++" {

template <class T> cudaError_t cudaMalloc(T **__p, size_t __n) {
  return ::cudaMalloc((void **)__p, __n);
}
template <class T>
cudaError_t cudaMallocManaged(T **__p, size_t __n,
                              unsigned __flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void **)__p, __n, __flags);
}
template <class T>
cudaError_t cudaMallocHost(T **__p, size_t __n, unsigned __flags = 0) {
  return ::cudaHostAlloc((void **)__p, __n, __flags);
}
template <class T>
cudaError_t cudaHostAlloc(T **__p, size_t __n, unsigned __flags) {
  return ::cudaHostAlloc((void **)__p, __n, __flags);
}
template <class T>
cudaError_t cudaMallocAsync(T **__p, size_t __n, cudaStream_t __stream) {
  return ::cudaMallocAsync((void **)__p, __n, __stream);
}
template <class T>
cudaError_t cudaMallocPitch(T **__p, size_t *__pitch, size_t __w, size_t __h) {
  return ::cudaMallocPitch((void **)__p, __pitch, __w, __h);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T **__p, void *__host, unsigned __flags) {
  return ::cudaHostGetDevicePointer((void **)__p, __host, __flags);
}

template <class T> cudaError_t cudaGetSymbolAddress(void **__p, const T &__s) {
  return ::cudaGetSymbolAddress(__p, (const void *)&__s);
}
template <class T> cudaError_t cudaGetSymbolSize(size_t *__n, const T &__s) {
  return ::cudaGetSymbolSize(__n, (const void *)&__s);
}
template <class T>
cudaError_t cudaMemcpyToSymbol(const T &__s, const void *__p, size_t __n,
                               size_t __at = 0,
                               cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol((const void *)&__s, __p, __n, __at, __kind);
}
template <class T>
cudaError_t
cudaMemcpyFromSymbol(void *__p, const T &__s, size_t __n, size_t __at = 0,
                     cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(__p, (const void *)&__s, __n, __at, __kind);
}
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(
    const T &__s, const void *__p, size_t __n, size_t __at = 0,
    cudaMemcpyKind __kind = cudaMemcpyHostToDevice, cudaStream_t __stream = 0) {
  return ::cudaMemcpyToSymbolAsync((const void *)&__s, __p, __n, __at, __kind,
                                   __stream);
}
template <class T>
cudaError_t
cudaMemcpyFromSymbolAsync(void *__p, const T &__s, size_t __n, size_t __at = 0,
                          cudaMemcpyKind __kind = cudaMemcpyDeviceToHost,
                          cudaStream_t __stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(__p, (const void *)&__s, __n, __at, __kind,
                                     __stream);
}

template <class T>
cudaError_t cudaLaunchKernel(T *__kernel, dim3 __grid, dim3 __block,
                             void **__args, size_t __shared = 0,
                             cudaStream_t __stream = 0) {
  return ::cudaLaunchKernel((const void *)__kernel, __grid, __block, __args,
                            __shared, __stream);
}
template <class T>
cudaError_t cudaLaunchCooperativeKernel(T *__kernel, dim3 __grid, dim3 __block,
                                        void **__args, size_t __shared = 0,
                                        cudaStream_t __stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)__kernel, __grid, __block,
                                       __args, __shared, __stream);
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *__config,
                               void (*__kernel)(Parameters...),
                               Arguments &&...__arguments) {
  return [&](Parameters... __values) {
    void *__args[] = {&__values..., nullptr};
    return ::cudaLaunchKernelExC(__config, (const void *)__kernel, __args);
  }(static_cast<Arguments &&>(__arguments)...);
}
template <class T>
cudaError_t cudaFuncSetAttribute(T *__kernel, cudaFuncAttribute __what,
                                 int __value) {
  return ::cudaFuncSetAttribute((const void *)__kernel, __what, __value);
}
template <class T>
cudaError_t cudaFuncSetCacheConfig(T *__kernel, cudaFuncCache __how) {
  return ::cudaFuncSetCacheConfig((const void *)__kernel, __how);
}
template <class T>
cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, T __kernel,
                                              int __threads, size_t __shared) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      __blocks, (const void *)__kernel, __threads, __shared);
}
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *__grid, int *__block,
                                               T __kernel, size_t __shared = 0,
                                               int = 0) {
  // Both results are the device's to choose.
  ::cudaDeviceGetAttribute(__block, cudaDevAttrMaxThreadsPerBlock, 0);
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(__grid, __kernel,
                                                       *__block, __shared);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *__event, unsigned __flags) {
  return ::cudaEventCreateWithFlags(__event, __flags);
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__exec,
                                        cudaGraph_t __graph, cudaGraphNode_t *,
                                        char *, size_t) {
  return ::cudaGraphInstantiate(__exec, __graph, 0);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __exec,
                                       cudaGraph_t __graph, cudaGraphNode_t *,
                                       cudaGraphExecUpdateResult *__result) {
  cudaGraphExecUpdateResultInfo __info;
  const cudaError_t __status = ::cudaGraphExecUpdate(__exec, __graph, &__info);
  *__result = __info.result;
  return __status;
}
}
#endif
