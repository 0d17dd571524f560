// A program that links the driver and calls it directly.

#include "test/gpu/Scenario.h"

#include <cuda.h>

static const char Ptx[] = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry increment(.param .u64 Pointer)
{
  .reg .b32 %value;
  .reg .b64 %address;
  ld.param.u64 %address, [Pointer];
  ld.global.u32 %value, [%address];
  add.s32 %value, %value, 1;
  st.global.u32 [%address], %value;
  ret;
})";

/// Works in a context of its own, not in the primary one.
struct Setup {
  Setup() {
    CUmodule Module;
    OK(cuInit(0));
    OK(cuCtxCreate(&Context, nullptr, 0, 0));
    OK(cuModuleLoadData(&Module, Ptx));
    OK(cuModuleGetFunction(&Increment, Module, "increment"));
    OK(cuMemAllocManaged(&Address, Bytes, CU_MEM_ATTACH_GLOBAL));
    Values = reinterpret_cast<int *>(Address);
    Values[0] = 1;
  }

  CUcontext Context;
  CUfunction Increment;
  CUdeviceptr Address;
  int *Values;
};

SCENARIO(launch) {
  Setup S;
  void *Arguments[] = {&S.Address};
  OK(cuLaunchKernel(S.Increment, 1, 1, 1, 1, 1, 1, 0, nullptr, Arguments,
                    nullptr));
  if (Fixed)
    OK(cuCtxSynchronize());
  EXPECT(S.Values[0] == 2); // expect: host-access-while-gpu-active
  OK(cuMemFree(S.Address));
  OK(cuCtxDestroy(S.Context));
}

SCENARIO(launchWithPackedArguments) {
  Setup S;
  std::size_t Size = sizeof S.Address;
  void *Extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &S.Address,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &Size, CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(S.Increment, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, Extra));
  if (Fixed)
    OK(cuCtxSynchronize_v2(S.Context));
  EXPECT(S.Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(wideMemsets) {
  Setup S;
  OK(cuMemsetD32Async(S.Address + 4, 0x01020304, 1, nullptr));
  OK(cuMemsetD16Async(S.Address + 8, 0x0506, 2, nullptr));
  if (Fixed)
    OK(cuStreamSynchronize(nullptr));
  EXPECT(S.Values[0] == 1); // expect: host-access-while-gpu-active
  OK(cuCtxSynchronize());
  EXPECT(S.Values[1] == 0x01020304 && S.Values[2] == 0x05060506);
}

SCENARIO(queries) {
  Setup S;
  int Concurrent = 1;
  OK(cuDeviceGetAttribute(&Concurrent,
                          CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 0));
  unsigned Managed = 0;
  OK(cuPointerGetAttribute(&Managed, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                           S.Address + 8));
  CUdeviceptr Base = 0;
  std::size_t Size = 0;
  OK(cuMemGetAddressRange(&Base, &Size, S.Address + 8));
  EXPECT(!Concurrent && Managed && Base == S.Address && Size == Bytes);
}
