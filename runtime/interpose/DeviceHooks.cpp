// Devices, contexts and modules.

#include "runtime/interpose/Hook.h"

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

cu::Result destroyContext(Call C, cu::Context Owner) {
  if (Owner)
    C.R.allocator().endContext(Owner);
  C.R.kernels().forgetHandles();
  return C(Owner);
}

cu::Result resetDevice(Call C, int Device) {
  C.R.allocator().endPrimaryContext(Device);
  C.R.kernels().forgetHandles();
  return C.R.ordering().awaitDevice(Device, [&] { return C(Device); });
}

template <typename... Rest>
cu::Result loadImage(Call C, void **Out, const char *Image, Rest... Others) {
  refuseManagedVariables(Image);
  return C(Out, Image, Others...);
}

template <typename... Rest>
cu::Result loadFile(Call C, void **Out, const char *Path, Rest... Others) {
  if (Path)
    refuseManagedVariablesInFile(Path);
  return C(Out, Path, Others...);
}

cu::Result unload(Call C, void *Module) {
  C.R.kernels().forgetHandles();
  return C(Module);
}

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
  ONE(cuModuleLoad, 2000, , 2, loadFile<>)                                     \
  ONE(cuModuleLoadData, 2000, , 2, loadImage<>)                                \
  ONE(cuModuleLoadFatBinary, 2000, , 2, loadImage<>)                           \
  ONE(cuModuleLoadDataEx, 2010, , 5, loadImage<U, P, P>)                       \
  ONE(cuLibraryLoadData, 12000, , 8, loadImage<P, P, U, P, P, U>)              \
  ONE(cuLibraryLoadFromFile, 12000, , 8, loadFile<P, P, U, P, P, U>)           \
  ONE(cuModuleUnload, 2000, , 1, unload)                                       \
  ONE(cuLibraryUnload, 12000, , 1, unload)
UMGUARD_DEFINE_HOOKS(deviceHooks, DEVICE_HOOKS)
// clang-format on

} // namespace umguard
