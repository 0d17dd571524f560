// The real driver's entry points, bound on first use. Calls made through them
// never pass the runtime's own hooks.
//
// `cuMemAllocManaged` is absent on purpose: only the native backing names it.

#ifndef UMGUARD_RUNTIME_DRIVER_DRIVER_H
#define UMGUARD_RUNTIME_DRIVER_DRIVER_H

#include "runtime/driver/Abi.h"

#include <atomic>
#include <string>

namespace umguard::cu {

inline constexpr const char *LibraryName = "libcuda.so.1";

/// The C library's `dlsym`, even where the runtime has replaced it.
void *(*systemDlsym())(void *, const char *);

/// Loads the driver. Returns why that failed, or nothing.
std::string loadDriver();
/// Whether the program or the runtime has done so.
bool isDriverLoaded();

/// Such as "CUDA_ERROR_NO_DEVICE (100)".
std::string describe(Result R);

/// A function that the driver may export.
class Symbol {
public:
  constexpr explicit Symbol(const char *Name) : Name(Name) {}

  /// Null if the driver lacks it.
  void *address() {
    return Bound.load(std::memory_order_acquire) ? Target.load() : bind();
  }

  /// The argument types must be the function's own.
  template <typename... Args> Result call(Args... Arguments) {
    auto *Callee = reinterpret_cast<Result (*)(Args...)>(address());
    return Callee ? Callee(Arguments...) : NotFound;
  }

private:
  void *bind();

  const char *Name;
  std::atomic<void *> Target = nullptr;
  std::atomic<bool> Bound = false;
};

template <typename... Args> struct Function : Symbol {
  using Symbol::Symbol;
  Result operator()(Args... Arguments) { return call(Arguments...); }
};

#define UMGUARD_BIND(Name, Version, ...)                                       \
  inline constinit Function<__VA_ARGS__> Name { "cu" #Name #Version }

UMGUARD_BIND(Init, , unsigned);
UMGUARD_BIND(DriverGetVersion, , int *);
UMGUARD_BIND(GetErrorName, , Result, const char **);
UMGUARD_BIND(DeviceGetCount, , int *);
UMGUARD_BIND(DeviceGetName, , char *, int, int);
UMGUARD_BIND(DeviceGetAttribute, , int *, DeviceAttribute, int);
UMGUARD_BIND(DeviceTotalMem, _v2, std::size_t *, int);
UMGUARD_BIND(DeviceCanAccessPeer, , int *, int, int);
UMGUARD_BIND(DevicePrimaryCtxGetState, , int, unsigned *, int *);
UMGUARD_BIND(DevicePrimaryCtxRetain, , Context *, int);

UMGUARD_BIND(CtxCreate, _v2, Context *, unsigned, int);
UMGUARD_BIND(CtxFromGreenCtx, , Context *, void *);
UMGUARD_BIND(CtxGetCurrent, , Context *);
UMGUARD_BIND(CtxGetDevice, , int *);
UMGUARD_BIND(CtxPushCurrent, _v2, Context);
UMGUARD_BIND(CtxPopCurrent, _v2, Context *);
UMGUARD_BIND(CtxSynchronize, );
UMGUARD_BIND(ThreadExchangeStreamCaptureMode, , int *);

UMGUARD_BIND(StreamCreate, , StreamHandle *, unsigned);
UMGUARD_BIND(StreamGetFlags, , StreamHandle, unsigned *);
UMGUARD_BIND(StreamSynchronize, , StreamHandle);
UMGUARD_BIND(StreamIsCapturing, , StreamHandle, int *);
UMGUARD_BIND(EventCreate, , Event *, unsigned);
UMGUARD_BIND(EventRecord, , Event, StreamHandle);
UMGUARD_BIND(EventSynchronize, , Event);
UMGUARD_BIND(EventDestroy, _v2, Event);

UMGUARD_BIND(PointerGetAttribute, , void *, PointerAttribute, Pointer);
UMGUARD_BIND(MemGetAllocationGranularity, , std::size_t *,
             const AllocationProperties *, int);
UMGUARD_BIND(MemAddressReserve, , Pointer *, std::size_t, std::size_t, Pointer,
             std::uint64_t);
UMGUARD_BIND(MemAddressFree, , Pointer, std::size_t);
UMGUARD_BIND(MemCreate, , std::uint64_t *, std::size_t,
             const AllocationProperties *, std::uint64_t);
UMGUARD_BIND(MemRelease, , std::uint64_t);
UMGUARD_BIND(MemMap, , Pointer, std::size_t, std::size_t, std::uint64_t,
             std::uint64_t);
UMGUARD_BIND(MemUnmap, , Pointer, std::size_t);
UMGUARD_BIND(MemSetAccess, , Pointer, std::size_t, const AccessDescriptor *,
             std::size_t);
UMGUARD_BIND(MemFree, _v2, Pointer);
UMGUARD_BIND(MemHostAlloc, , char **, std::size_t, unsigned);
UMGUARD_BIND(MemFreeHost, , char *);
UMGUARD_BIND(MemHostRegister, _v2, Pointer, std::size_t, unsigned);
UMGUARD_BIND(MemHostUnregister, , Pointer);
UMGUARD_BIND(MemHostGetDevicePointer, _v2, Pointer *, Pointer, unsigned);

UMGUARD_BIND(MemsetD8Async, , Pointer, unsigned char, std::size_t,
             StreamHandle);
UMGUARD_BIND(MemcpyHtoDAsync, _v2, Pointer, Pointer, std::size_t, StreamHandle);
UMGUARD_BIND(MemcpyDtoHAsync, _v2, Pointer, Pointer, std::size_t, StreamHandle);

UMGUARD_BIND(ModuleGetGlobal, _v2, Pointer *, std::size_t *, void *,
             const char *);
UMGUARD_BIND(LibraryGetGlobal, , Pointer *, std::size_t *, void *,
             const char *);
UMGUARD_BIND(FuncGetName, , const char **, KernelHandle);
UMGUARD_BIND(KernelGetName, , const char **, KernelHandle);
UMGUARD_BIND(FuncGetParamInfo, , KernelHandle, std::size_t, std::size_t *,
             std::size_t *);
UMGUARD_BIND(KernelGetParamInfo, , KernelHandle, std::size_t, std::size_t *,
             std::size_t *);

UMGUARD_BIND(GraphGetNodes, , Graph, GraphNode *, std::size_t *);
UMGUARD_BIND(GraphNodeGetType, , GraphNode, NodeType *);
UMGUARD_BIND(GraphNodeGetDependencies, , GraphNode, GraphNode *, std::size_t *);
UMGUARD_BIND(GraphKernelNodeGetParams, _v2, GraphNode, KernelNode *);
UMGUARD_BIND(GraphMemcpyNodeGetParams, , GraphNode, Copy3D *);
UMGUARD_BIND(GraphMemsetNodeGetParams, , GraphNode, MemsetNode *);
UMGUARD_BIND(GraphHostNodeGetParams, , GraphNode, HostNode *);
UMGUARD_BIND(GraphChildGraphNodeGetGraph, , GraphNode, Graph *);
UMGUARD_BIND(GraphEventRecordNodeGetEvent, , GraphNode, Event *);
UMGUARD_BIND(GraphEventWaitNodeGetEvent, , GraphNode, Event *);

#undef UMGUARD_BIND

/// The device of the calling thread's context, or 0 without one.
int currentDevice();

/// While it lives, `C` is the thread's context, and the thread's calls cannot
/// spoil a stream capture. A null `C` keeps the current context.
class PrivateCalls {
public:
  explicit PrivateCalls(Context C = nullptr);
  ~PrivateCalls();
  PrivateCalls(const PrivateCalls &) = delete;
  PrivateCalls &operator=(const PrivateCalls &) = delete;

private:
  bool Pushed = false;
  int Mode = CaptureModeRelaxed;
};

} // namespace umguard::cu

#endif
