// Loading the driver, choosing a device, and errors.

#include "test/standin/cudart/Cudart.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <dlfcn.h>
#include <utility>

namespace standin::cudart {
namespace {

PFN_cuGetProcAddress_v12000 GetProcAddress;
std::array<std::atomic<CUcontext>, 32> PrimaryContexts;
thread_local cudaError_t LastError = cudaSuccess;
thread_local int ChosenDevice = 0;

cudaError_t loadDriver() {
  void *const Library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!Library)
    return cudaErrorInsufficientDriver;
  for (const bool First : {true, false})
    GetProcAddress = reinterpret_cast<PFN_cuGetProcAddress_v12000>(
        First ? dlsym(Library, "cuGetProcAddress_v2")
              : findEntry("cuGetProcAddress", 12000, false));
  return static_cast<cudaError_t>(
      reinterpret_cast<PFN_cuInit_v2000>(findEntry("cuInit", 2000, false))(0));
}

cudaError_t primaryContext(int Device, CUcontext &Context) {
  if (const cudaError_t Failure = QUERY(cuDeviceGet, 2000, &Device, Device))
    return Failure;
  if ((Context = PrimaryContexts.at(Device)))
    return cudaSuccess;
  const cudaError_t Status =
      QUERY(cuDevicePrimaryCtxRetain, 7000, &Context, Device);
  PrimaryContexts.at(Device) = Context;
  return Status;
}

} // namespace

cudaError_t remember(int Status) {
  const auto Error = static_cast<cudaError_t>(Status);
  if (Error != cudaSuccess && Error != cudaErrorNotReady)
    LastError = Error;
  return Error;
}

void *findEntry(const char *Name, int Version, bool PerThread) {
  void *Entry = nullptr;
  GetProcAddress(Name, &Entry, PerThread ? std::max(Version, 7000) : Version,
                 PerThread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                           : CU_GET_PROC_ADDRESS_DEFAULT,
                 nullptr);
  return Entry;
}

cudaError_t initialise() {
  static const cudaError_t Status = loadDriver();
  return Status;
}

cudaError_t activate() {
  CUcontext Current = nullptr;
  const cudaError_t Status = QUERY(cuCtxGetCurrent, 4000, &Current);
  return Status || Current ? Status : cudaSetDevice(ChosenDevice);
}

} // namespace standin::cudart

using namespace standin::cudart;

cudaError_t cudaGetLastError() { return std::exchange(LastError, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return LastError; }

const char *cudaGetErrorName(cudaError_t Error) {
#define CASE(Name)                                                             \
  case cuda##Name:                                                             \
    return "cuda" #Name
  switch (Error) {
    CASE(Success);
    CASE(ErrorInvalidValue);
    CASE(ErrorMemoryAllocation);
    CASE(ErrorInitializationError);
    CASE(ErrorInsufficientDriver);
    CASE(ErrorNoDevice);
    CASE(ErrorInvalidDevice);
    CASE(ErrorInvalidResourceHandle);
    CASE(ErrorNotReady);
    CASE(ErrorIllegalAddress);
    CASE(ErrorLaunchFailure);
    CASE(ErrorNotPermitted);
    CASE(ErrorNotSupported);
    CASE(ErrorStreamCaptureUnsupported);
    CASE(ErrorStreamCaptureInvalidated);
    CASE(ErrorStreamCaptureImplicit);
  default:
    return "cudaErrorUnknown";
  }
#undef CASE
}

const char *cudaGetErrorString(cudaError_t Error) {
  return cudaGetErrorName(Error);
}

cudaError_t cudaRuntimeGetVersion(int *Version) {
  *Version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *Version) {
  return QUERY(cuDriverGetVersion, 2020, Version);
}

cudaError_t cudaGetDeviceCount(int *Count) {
  *Count = 0;
  return QUERY(cuDeviceGetCount, 2000, Count);
}

cudaError_t cudaSetDevice(int Device) {
  CUcontext Context = nullptr;
  if (const cudaError_t Failure = primaryContext(Device, Context))
    return Failure;
  ChosenDevice = Device;
  return QUERY(cuCtxSetCurrent, 4000, Context);
}

cudaError_t cudaGetDevice(int *Device) {
  *Device = ChosenDevice;
  CUcontext Current = nullptr;
  const cudaError_t Status = QUERY(cuCtxGetCurrent, 4000, &Current);
  return Current ? QUERY(cuCtxGetDevice, 2000, Device) : Status;
}

cudaError_t cudaSetDeviceFlags(unsigned) { return activate(); }

cudaError_t cudaDeviceGetAttribute(int *Value, cudaDeviceAttr Which,
                                   int Device) {
  return QUERY(cuDeviceGetAttribute, 2000, Value,
               static_cast<CUdevice_attribute>(Which), Device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *P, int Device) {
  *P = {};
  for (auto [Field, Which] :
       {std::pair{&P->major, cudaDevAttrComputeCapabilityMajor},
        {&P->minor, cudaDevAttrComputeCapabilityMinor},
        {&P->warpSize, cudaDevAttrWarpSize},
        {&P->maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock},
        {&P->multiProcessorCount, cudaDevAttrMultiProcessorCount},
        {&P->unifiedAddressing, cudaDevAttrUnifiedAddressing},
        {&P->canMapHostMemory, cudaDevAttrCanMapHostMemory},
        {&P->cooperativeLaunch, cudaDevAttrCooperativeLaunch},
        {&P->managedMemory, cudaDevAttrManagedMemory},
        {&P->concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess},
        {&P->pageableMemoryAccess, cudaDevAttrPageableMemoryAccess}})
    if (const cudaError_t Failure =
            cudaDeviceGetAttribute(Field, Which, Device))
      return Failure;
  QUERY(cuDeviceGetName, 2000, P->name, sizeof P->name, Device);
  return QUERY(cuDeviceTotalMem, 3020, &P->totalGlobalMem, Device);
}

cudaError_t cudaDeviceCanAccessPeer(int *Can, int From, int To) {
  return QUERY(cuDeviceCanAccessPeer, 4000, Can, From, To);
}

cudaError_t cudaDeviceEnablePeerAccess(int Device, unsigned Flags) {
  CUcontext Peer = nullptr;
  const cudaError_t Failure = primaryContext(Device, Peer);
  return Failure ? Failure : DRIVER(cuCtxEnablePeerAccess, 4000, Peer, Flags);
}

cudaError_t cudaDeviceSynchronize() {
  return DRIVER(cuCtxSynchronize, 13000, nullptr);
}

cudaError_t cudaDeviceReset() {
  int Device = 0;
  cudaGetDevice(&Device);
  const cudaError_t Status = QUERY(cuDevicePrimaryCtxReset, 11000, Device);
  PrimaryContexts.at(Device) = nullptr;
  QUERY(cuCtxSetCurrent, 4000, nullptr);
  return Status;
}
