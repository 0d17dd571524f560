// Devices and contexts.

#include "test/standin/driver/Context.h"

#include "test/standin/driver/Memory.h"

#include <array>
#include <cstdio>
#include <list>

standin::Tasks CUctx_st::allWork() const {
  standin::Tasks All;
  for (const auto &[Id, T] : Tails)
    All.push_back(T.Last);
  return All;
}

namespace standin {
namespace {

/// Trivially destructible, since calls go on during a thread's exit.
thread_local std::array<CUcontext, 16> ContextStack;
thread_local std::size_t Depth = 0;

CUcontext topContext() { return Depth ? ContextStack[Depth - 1] : nullptr; }

void pushContext(CUcontext Context) {
  require(Context && Depth < ContextStack.size());
  ContextStack[Depth++] = Context;
}

CUctx_st &primaryContext(int Ordinal) {
  CUctx_st &C = global<std::map<int, CUctx_st>>()[validDevice(Ordinal)];
  C.Ordinal = Ordinal;
  return C;
}

template <typename T> void destroyAllOf(CUcontext Context) {
  for (T *Object : std::set(Handles<T>::all()))
    if (Object->Context == Context)
      Handles<T>::destroy(Object);
}

void reset(CUctx_st &C) {
  await(C.allWork());
  removeRegionsOf(&C);
  destroyAllOf<CUstream_st>(&C);
  destroyAllOf<CUevent_st>(&C);
  C.DefaultStreams.clear();
  C.Tails.clear();
  C.Error = CUDA_SUCCESS;
  C.Peers = 0;
}

void synchronize(CUctx_st &C) {
  requireNoCapture(&C);
  await(C.allWork());
  C.requireHealthy();
}

CUcontext createContext(CUdevice Device) {
  auto *C = &global<std::list<CUctx_st>>().emplace_back();
  C->Ordinal = validDevice(Device);
  C->Retained = 1;
  pushContext(C);
  return C;
}

int attribute(CUdevice_attribute Which) {
  switch (Which) {
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    return settings().ConcurrentAccess;
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
    return settings().PageableAccess;
  case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
  case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
  case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
  case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
  case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
  case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return 1;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return 7;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return 5;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return 32;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
    return 1024;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return 48 << 10;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    return 0x7fffffff;
  default:
    return 0;
  }
}

} // namespace

int validDevice(int Ordinal) {
  require(Ordinal >= 0 && Ordinal < settings().Devices,
          CUDA_ERROR_INVALID_DEVICE);
  return Ordinal;
}

CUctx_st &currentContext() {
  require(topContext(), CUDA_ERROR_INVALID_CONTEXT);
  require(topContext()->Retained, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *topContext();
}

std::uint64_t threadNumber() {
  static std::uint64_t Last = 0;
  thread_local const std::uint64_t Number = ++Last;
  return Number;
}

ENTRY(cuDeviceGetCount, 2000, "")(int *Out) { give(Out, settings().Devices); }

ENTRY(cuDeviceGet, 2000, "")(CUdevice *Out, int Ordinal) {
  give(Out, validDevice(Ordinal));
}

ENTRY(cuDeviceGetName, 2000, "")(char *Out, int Size, CUdevice Device) {
  std::snprintf(Out, Size, "Stand-in GPU %d", validDevice(Device));
}

ENTRY(cuDeviceTotalMem, 3020, "_v2")(std::size_t *Out, CUdevice Device) {
  validDevice(Device);
  give(Out, settings().MemoryBytes);
}

ENTRY(cuDeviceGetAttribute, 2000, "")
(int *Out, CUdevice_attribute Which, CUdevice Device) {
  validDevice(Device);
  give(Out, attribute(Which));
}

ENTRY(cuDeviceCanAccessPeer, 4000, "")(int *Out, CUdevice From, CUdevice To) {
  give(Out, validDevice(From) != validDevice(To) && settings().PeerAccess);
}

ENTRY(cuCtxEnablePeerAccess, 4000, "")(CUcontext Peer, unsigned) {
  require(settings().PeerAccess, CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
  const unsigned Bit = 1U << Peer->Ordinal;
  require(!(currentContext().Peers.fetch_or(Bit) & Bit),
          CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
}

ENTRY(cuDevicePrimaryCtxRetain, 7000, "")(CUcontext *Out, CUdevice Device) {
  *Out = &primaryContext(Device);
  ++(*Out)->Retained;
}

ENTRY(cuDevicePrimaryCtxRelease, 11000, "_v2")(CUdevice Device) {
  CUctx_st &C = primaryContext(Device);
  require(C.Retained, CUDA_ERROR_INVALID_CONTEXT);
  if (--C.Retained == 0)
    reset(C);
}

ENTRY(cuDevicePrimaryCtxReset, 11000, "_v2")(CUdevice Device) {
  reset(primaryContext(Device));
}

ENTRY(cuDevicePrimaryCtxGetState, 7000, "")
(CUdevice Device, unsigned *Flags, int *Active) {
  give(Flags, 0);
  give(Active, primaryContext(Device).Retained > 0);
}

ENTRY(cuCtxCreate, 3020, "_v2")(CUcontext *Out, unsigned, CUdevice Device) {
  give(Out, createContext(Device));
}

ENTRY(cuCtxCreate, 12050, "_v4")
(CUcontext *Out, CUctxCreateParams *, unsigned, CUdevice Device) {
  give(Out, createContext(Device));
}

ENTRY(cuCtxDestroy, 4000, "_v2")(CUcontext Context) {
  require(Context && Context->Retained, CUDA_ERROR_INVALID_CONTEXT);
  reset(*Context);
  Context->Retained = 0;
  Depth -= topContext() == Context;
}

ENTRY(cuCtxGetCurrent, 4000, "")(CUcontext *Out) { give(Out, topContext()); }

ENTRY(cuCtxSetCurrent, 4000, "")(CUcontext Context) {
  Depth -= Depth > 0;
  if (Context)
    pushContext(Context);
}

ENTRY(cuCtxPushCurrent, 4000, "_v2")(CUcontext Context) {
  pushContext(Context);
}

ENTRY(cuCtxPopCurrent, 4000, "_v2")(CUcontext *Out) {
  require(Depth, CUDA_ERROR_INVALID_CONTEXT);
  give(Out, ContextStack[--Depth]);
}

ENTRY(cuCtxGetDevice, 2000, "")(CUdevice *Out) {
  give(Out, currentContext().Ordinal);
}

ENTRY(cuCtxGetDevice, 13000, "_v2")(CUdevice *Out, CUcontext Context) {
  give(Out, (Context ? *Context : currentContext()).Ordinal);
}

ENTRY(cuCtxSynchronize, 2000, "")() { synchronize(currentContext()); }

ENTRY(cuCtxSynchronize, 13000, "_v2")(CUcontext Context) {
  synchronize(Context ? *Context : currentContext());
}

} // namespace standin
