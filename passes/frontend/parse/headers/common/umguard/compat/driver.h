// The signatures that driver calls had before CUDA 12 and 13, in terms of their
// successors. This is read at the end of cuda.h, where the names are macros.

#pragma once

#include <umguard/compat/legacy.h>

#if CUDA_VERSION >= 12000 && __UMGUARD_OLD_CALLS__
UMGUARD_LEGACY CUresult cuGraphInstantiate(CUgraphExec *__exec, CUgraph __graph,
                                           CUgraphNode *, char *, size_t) {
  return cuGraphInstantiate(__exec, __graph, 0);
}
UMGUARD_LEGACY CUresult cuGetProcAddress(const char *__name, void **__function,
                                         int __version, cuuint64_t __flags) {
  return cuGetProcAddress(__name, __function, __version, __flags, 0);
}
#endif

#if CUDA_VERSION >= 13000 && __UMGUARD_OLD_CALLS__
UMGUARD_LEGACY CUresult cuCtxCreate(CUcontext *__context, unsigned __flags,
                                    CUdevice __device) {
  return cuCtxCreate(__context, 0, __flags, __device);
}
UMGUARD_LEGACY CUresult cuCtxCreate_v2(CUcontext *__context, unsigned __flags,
                                       CUdevice __device) {
  return cuCtxCreate(__context, 0, __flags, __device);
}

#define UMGUARD_LOCATION(Name, Device)                                         \
  CUmemLocation Name;                                                          \
  Name.type = Device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST              \
                                      : CU_MEM_LOCATION_TYPE_DEVICE;           \
  Name.id = Device == CU_DEVICE_CPU ? 0 : Device

UMGUARD_LEGACY CUresult cuMemPrefetchAsync(CUdeviceptr __data, size_t __size,
                                           CUdevice __device,
                                           CUstream __stream) {
  UMGUARD_LOCATION(__where, __device);
  return cuMemPrefetchAsync(__data, __size, __where, 0, __stream);
}
UMGUARD_LEGACY CUresult cuMemAdvise(CUdeviceptr __data, size_t __size,
                                    CUmem_advise __advice, CUdevice __device) {
  UMGUARD_LOCATION(__where, __device);
  return cuMemAdvise(__data, __size, __advice, __where);
}
#undef UMGUARD_LOCATION

UMGUARD_LEGACY CUresult cuGraphAddDependencies(CUgraph __graph,
                                               const CUgraphNode *__from,
                                               const CUgraphNode *__to,
                                               size_t __count) {
  return cuGraphAddDependencies(__graph, __from, __to, 0, __count);
}
#endif
