// Devices, contexts and modules.

#include "runtime/interpose/Hook.h"
#include "runtime/support/Files.h"

namespace umguard {
namespace {

cu::Result getAttribute(Call C, int *Out, cu::DeviceAttribute Which,
                        int Device) {
  const cu::Result Status = viaLocal(C, Out, Which, Device);
  if (Status != cu::Success || !C.R.target().Store.Emulated)
    return Status;
  using enum cu::DeviceAttribute;
  if (Which == ConcurrentAccess)
    *Out = C.R.target().On.ConcurrentAccess;
  else if (!C.R.target().On.PageableAccess &&
           (Which == PageableAccess || Which == HostPageTables ||
            Which == DirectHostAccess))
    *Out = 0;
  return Status;
}

cu::Result totalMemory(Call C, std::size_t *Out, int Device) {
  const cu::Result Status = viaLocal(C, Out, Device);
  if (Status == cu::Success && C.R.target().Opts.GpuMemory)
    *Out = C.R.target().Opts.GpuMemory;
  return Status;
}

cu::Result memoryInfo(Call C, std::size_t *FreeOut, std::size_t *TotalOut) {
  std::size_t Free = 0, Total = 0;
  if (const cu::Result Status = C(&Free, &Total))
    return Status;
  if (C.R.target().Opts.GpuMemory) {
    Free = C.R.deviceMemory().freeBytes(cu::currentDevice());
    Total = C.R.target().Opts.GpuMemory;
  }
  if (FreeOut)
    *FreeOut = Free;
  if (TotalOut)
    *TotalOut = Total;
  return cu::Success;
}

int deviceOf(cu::Context Owner) {
  const cu::PrivateCalls Scope(Owner);
  return cu::currentDevice();
}

cu::Result synchronizeCurrent(Call C) {
  return C.R.ordering().awaitDevice(cu::currentDevice(), [&] { return C(); });
}

cu::Result synchronize(Call C, cu::Context Owner) {
  return C.R.ordering().awaitDevice(
      Owner ? deviceOf(Owner) : cu::currentDevice(), [&] { return C(Owner); });
}

int deviceOf(void *GreenContext) {
  cu::Context Converted = nullptr;
  cu::CtxFromGreenCtx(&Converted, GreenContext);
  return deviceOf(Converted);
}

template <typename Context>
cu::Result recordContext(Call C, Context Owner, cu::Event Event) {
  const cu::Result Status = C(Owner, Event);
  if (Status == cu::Success)
    C.R.ordering().contextEventRecorded(Event, deviceOf(Owner));
  return Status;
}

template <typename Context>
cu::Result orderContext(Call C, Context Owner, cu::Event Event) {
  const cu::Result Status = C(Owner, Event);
  if (Status == cu::Success)
    C.R.ordering().contextWaitsFor(deviceOf(Owner), Event);
  return Status;
}

void forgetHandles(Runtime &R) {
  R.kernels().forgetHandles();
  R.modules().forgetPlaces();
  R.deviceMemory().contextEnded();
}

cu::Result destroyContext(Call C, cu::Context Owner) {
  if (Owner)
    C.R.allocator().endContext(Owner);
  forgetHandles(C.R);
  return C(Owner);
}

cu::Result resetDevice(Call C, int Device) {
  C.R.allocator().endPrimaryContext(Device);
  forgetHandles(C.R);
  return C.R.ordering().awaitDevice(Device, [&] { return C(Device); });
}

template <bool IsLibrary, typename... Rest>
cu::Result loadImage(Call C, void **Out, const char *Image, Rest... Others) {
  refuseManagedVariables(Image);
  const cu::Result Status = viaLocal(C, Out, Image, Others...);
  if (Status == cu::Success)
    C.R.modules().loaded(*Out, IsLibrary, Image);
  return Status;
}

template <bool IsLibrary, typename... Rest>
cu::Result loadFile(Call C, void **Out, const char *Path, Rest... Others) {
  std::string Image;
  if (Path) {
    readFile(Path, Image, GiB);
    refuseManagedVariablesInFile(Path, Image);
  }
  const cu::Result Status = viaLocal(C, Out, Path, Others...);
  if (Status == cu::Success)
    C.R.modules().loaded(*Out, IsLibrary, Image.c_str(), Image.size());
  return Status;
}

template <typename... Name>
cu::Result derive(Call C, void **Out, void *From, Name... Given) {
  const cu::Result Status = viaLocal(C, Out, From, Given...);
  if (Status == cu::Success)
    C.R.modules().derived(*Out, From);
  return Status;
}

/// The driver does not say how many it has listed.
cu::Result enumerate(Call C, void **Out, unsigned Count, void *From) {
  if (!Out)
    return C(Out, Count, From);
  std::vector<void *> Listed(Count + 1);
  const cu::Result Status = C(Listed.data(), Count, From);
  for (unsigned I = 0; Status == cu::Success && Listed[I]; ++I)
    C.R.modules().derived(Out[I] = Listed[I], From);
  return Status;
}

cu::Result unload(Call C, void *Module) {
  C.R.kernels().forgetHandles();
  C.R.modules().unloaded(Module);
  C.R.deviceMemory().moduleUnloaded();
  return C(Module);
}

constexpr bool AsModule = false, AsLibrary = true;

using U = unsigned;
using P = void *;

} // namespace

// clang-format off
#define DEVICE_HOOKS(ONE, BOTH)                                                \
  ONE(cuDeviceGetAttribute, 2000, , 3, getAttribute)                           \
  ONE(cuDeviceTotalMem, 3020, _v2, 2, totalMemory)                             \
  ONE(cuMemGetInfo, 3020, _v2, 2, memoryInfo)                                  \
  ONE(cuCtxSynchronize, 2000, , 0, synchronizeCurrent)                         \
  ONE(cuCtxSynchronize, 13000, _v2, 1, synchronize)                            \
  ONE(cuCtxRecordEvent, 12050, , 2, recordContext<cu::Context>)                \
  ONE(cuCtxWaitEvent, 12050, , 2, orderContext<cu::Context>)                   \
  ONE(cuGreenCtxRecordEvent, 12040, , 2, recordContext<P>)                     \
  ONE(cuGreenCtxWaitEvent, 12040, , 2, orderContext<P>)                        \
  ONE(cuCtxDestroy, 4000, _v2, 1, destroyContext)                              \
  ONE(cuDevicePrimaryCtxReset, 7000, , 1, resetDevice)                         \
  ONE(cuDevicePrimaryCtxReset, 11000, _v2, 1, resetDevice)                     \
  ONE(cuModuleLoad, 2000, , 2, loadFile<AsModule>)                             \
  ONE(cuModuleLoadData, 2000, , 2, loadImage<AsModule>)                        \
  ONE(cuModuleLoadFatBinary, 2000, , 2, loadImage<AsModule>)                   \
  ONE(cuModuleLoadDataEx, 2010, , 5, loadImage<AsModule, U, P, P>)             \
  ONE(cuLibraryLoadData, 12000, , 8, loadImage<AsLibrary, P, P, U, P, P, U>)   \
  ONE(cuLibraryLoadFromFile, 12000, , 8, loadFile<AsLibrary, P, P, U, P, P, U>)\
  ONE(cuModuleGetFunction, 2000, , 3, derive<const char *>)                    \
  ONE(cuLibraryGetKernel, 12000, , 3, derive<const char *>)                    \
  ONE(cuLibraryGetModule, 12000, , 2, derive<>)                                \
  ONE(cuKernelGetFunction, 12000, , 2, derive<>)                               \
  ONE(cuModuleEnumerateFunctions, 12040, , 3, enumerate)                       \
  ONE(cuLibraryEnumerateKernels, 12040, , 3, enumerate)                        \
  ONE(cuModuleUnload, 2000, , 1, unload)                                       \
  ONE(cuLibraryUnload, 12000, , 1, unload)
UMGUARD_DEFINE_HOOKS(deviceHooks, DEVICE_HOOKS)
// clang-format on

} // namespace umguard
