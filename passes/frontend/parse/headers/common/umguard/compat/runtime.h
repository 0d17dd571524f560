// Runtime calls that CUDA 12 and 13 removed or changed, in terms of their
// successors. This is read at the end of cuda_runtime_api.h.

#pragma once

#include <umguard/compat/legacy.h>

#if CUDART_VERSION >= 12000 && __UMGUARD_OLD_CALLS__ && !defined(__cplusplus)
// The toolkit keeps these two for C++.
UMGUARD_LEGACY cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__exec,
                                                cudaGraph_t __graph,
                                                cudaGraphNode_t *, char *,
                                                size_t) {
  return cudaGraphInstantiate(__exec, __graph, 0);
}
UMGUARD_LEGACY cudaError_t cudaGraphExecUpdate(
    cudaGraphExec_t __exec, cudaGraph_t __graph, cudaGraphNode_t *,
    enum cudaGraphExecUpdateResult *__result) {
  cudaGraphExecUpdateResultInfo __info;
  const cudaError_t __status = cudaGraphExecUpdate(__exec, __graph, &__info);
  *__result = __info.result;
  return __status;
}
#endif

#if CUDART_VERSION >= 13000
UMGUARD_LEGACY cudaError_t cudaThreadSynchronize(void) {
  return cudaDeviceSynchronize();
}
UMGUARD_LEGACY cudaError_t cudaThreadExit(void) { return cudaDeviceReset(); }
UMGUARD_LEGACY cudaError_t cudaThreadSetLimit(enum cudaLimit __limit,
                                              size_t __value) {
  return cudaDeviceSetLimit(__limit, __value);
}
UMGUARD_LEGACY cudaError_t cudaThreadGetLimit(size_t *__value,
                                              enum cudaLimit __limit) {
  return cudaDeviceGetLimit(__value, __limit);
}
UMGUARD_LEGACY cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache __how) {
  return cudaDeviceSetCacheConfig(__how);
}
UMGUARD_LEGACY cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *__how) {
  return cudaDeviceGetCacheConfig(__how);
}

#define UMGUARD_LOCATION(Name, Device)                                         \
  struct cudaMemLocation Name;                                                 \
  Name.type = Device == cudaCpuDeviceId ? cudaMemLocationTypeHost              \
                                        : cudaMemLocationTypeDevice;           \
  Name.id = Device == cudaCpuDeviceId ? 0 : Device

UMGUARD_LEGACY
cudaError_t cudaMemPrefetchAsync(const void *__data, size_t __size,
                                 int __device,
                                 cudaStream_t __stream UMGUARD_DEFAULT(0)) {
  UMGUARD_LOCATION(__where, __device);
  return cudaMemPrefetchAsync(__data, __size, __where, 0, __stream);
}
UMGUARD_LEGACY cudaError_t cudaMemAdvise(const void *__data, size_t __size,
                                         enum cudaMemoryAdvise __advice,
                                         int __device) {
  UMGUARD_LOCATION(__where, __device);
  return cudaMemAdvise(__data, __size, __advice, __where);
}
#undef UMGUARD_LOCATION

UMGUARD_LEGACY cudaError_t cudaMemPrefetchAsync_v2(
    const void *__data, size_t __size, struct cudaMemLocation __where,
    unsigned __flags, cudaStream_t __stream UMGUARD_DEFAULT(0)) {
  return cudaMemPrefetchAsync(__data, __size, __where, __flags, __stream);
}
UMGUARD_LEGACY cudaError_t cudaMemAdvise_v2(const void *__data, size_t __size,
                                            enum cudaMemoryAdvise __advice,
                                            struct cudaMemLocation __where) {
  return cudaMemAdvise(__data, __size, __advice, __where);
}

#if __UMGUARD_OLD_CALLS__
// Graph edges gained data, for which null gives the old behaviour.
UMGUARD_LEGACY cudaError_t
cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                         const cudaGraphNode_t *__to, size_t __count) {
  return cudaGraphAddDependencies(__graph, __from, __to, 0, __count);
}
UMGUARD_LEGACY cudaError_t
cudaGraphRemoveDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                            const cudaGraphNode_t *__to, size_t __count) {
  return cudaGraphRemoveDependencies(__graph, __from, __to, 0, __count);
}
UMGUARD_LEGACY cudaError_t cudaGraphGetEdges(cudaGraph_t __graph,
                                             cudaGraphNode_t *__from,
                                             cudaGraphNode_t *__to,
                                             size_t *__count) {
  return cudaGraphGetEdges(__graph, __from, __to, 0, __count);
}
UMGUARD_LEGACY cudaError_t cudaGraphNodeGetDependencies(
    cudaGraphNode_t __node, cudaGraphNode_t *__others, size_t *__count) {
  return cudaGraphNodeGetDependencies(__node, __others, 0, __count);
}
UMGUARD_LEGACY cudaError_t cudaGraphNodeGetDependentNodes(
    cudaGraphNode_t __node, cudaGraphNode_t *__others, size_t *__count) {
  return cudaGraphNodeGetDependentNodes(__node, __others, 0, __count);
}
UMGUARD_LEGACY cudaError_t
cudaGraphAddNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                 const cudaGraphNode_t *__after, size_t __count,
                 struct cudaGraphNodeParams *__params) {
  return cudaGraphAddNode(__node, __graph, __after, 0, __count, __params);
}
UMGUARD_LEGACY cudaError_t cudaStreamUpdateCaptureDependencies(
    cudaStream_t __stream, cudaGraphNode_t *__nodes, size_t __count,
    unsigned __flags UMGUARD_DEFAULT(0)) {
  return cudaStreamUpdateCaptureDependencies(
      __stream, __nodes, (const cudaGraphEdgeData *)0, __count, __flags);
}
UMGUARD_LEGACY cudaError_t cudaStreamGetCaptureInfo(
    cudaStream_t __stream, enum cudaStreamCaptureStatus *__status,
    unsigned long long *__id, cudaGraph_t *__graph,
    const cudaGraphNode_t **__nodes, size_t *__count) {
  return cudaStreamGetCaptureInfo(__stream, __status, __id, __graph, __nodes, 0,
                                  __count);
}
#endif

UMGUARD_LEGACY cudaError_t cudaStreamGetCaptureInfo_v2(
    cudaStream_t __stream, enum cudaStreamCaptureStatus *__status,
    unsigned long long *__id UMGUARD_DEFAULT(0),
    cudaGraph_t *__graph UMGUARD_DEFAULT(0),
    const cudaGraphNode_t **__nodes UMGUARD_DEFAULT(0),
    size_t *__count UMGUARD_DEFAULT(0)) {
  return cudaStreamGetCaptureInfo(__stream, __status, __id, __graph, __nodes, 0,
                                  __count);
}

struct cudaLaunchParams {
  void *func;
  dim3 gridDim, blockDim;
  void **args;
  size_t sharedMem;
  cudaStream_t stream;
};
#define cudaCooperativeLaunchMultiDeviceNoPreSync 0x01
#define cudaCooperativeLaunchMultiDeviceNoPostSync 0x02
#define cudaDevAttrCooperativeMultiDeviceLaunch ((enum cudaDeviceAttr)96)
UMGUARD_LEGACY cudaError_t cudaLaunchCooperativeKernelMultiDevice(
    struct cudaLaunchParams *__launches, unsigned __count,
    unsigned __flags UMGUARD_DEFAULT(0)) {
  struct cudaLaunchParams *__each;
  for (__each = __launches; __each != __launches + __count; ++__each)
    cudaLaunchCooperativeKernel(__each->func, __each->gridDim, __each->blockDim,
                                __each->args, __each->sharedMem,
                                __each->stream);
  return cudaSuccess;
}
#endif
