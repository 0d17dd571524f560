// The calls that depend on the default stream. This file is compiled twice: the
// second time, CUDA's header gives each its `_ptsz` or `_ptds` name.

#include "test/standin/cudart/Cudart.h"

using namespace standin::cudart;
using std::size_t;

static CUDA_MEMCPY2D flatten(const CUDA_MEMCPY3D &C) {
  return {0,
          0,
          C.srcMemoryType,
          C.srcHost,
          C.srcDevice,
          nullptr,
          C.srcPitch,
          0,
          0,
          C.dstMemoryType,
          C.dstHost,
          C.dstDevice,
          nullptr,
          C.dstPitch,
          C.WidthInBytes,
          C.Height};
}

static CUDA_MEMCPY3D translate(const cudaMemcpy3DParms &P) {
  CUDA_MEMCPY3D C =
      planeCopy(P.dstPtr.ptr, P.dstPtr.pitch, P.srcPtr.ptr, P.srcPtr.pitch,
                P.extent.width, P.extent.height, P.kind);
  C.Depth = P.extent.depth;
  C.srcHeight = P.srcPtr.ysize;
  C.dstHeight = P.dstPtr.ysize;
  C.srcXInBytes = P.srcPos.x;
  C.srcY = P.srcPos.y;
  C.srcZ = P.srcPos.z;
  C.dstXInBytes = P.dstPos.x;
  C.dstY = P.dstPos.y;
  C.dstZ = P.dstPos.z;
  return C;
}

static char *symbolAddress(const void *Symbol) {
  return reinterpret_cast<char *>(variableFor(Symbol));
}

cudaError_t
cudaGetDriverEntryPointByVersion(const char *Name, void **Out, unsigned Version,
                                 unsigned long long Flags,
                                 cudaDriverEntryPointQueryResult *Status) {
  if (const cudaError_t Failure = initialise())
    return remember(Failure);
  *Out = findEntry(Name, static_cast<int>(Version),
                   Flags ? Flags == cudaEnablePerThreadDefaultStream
                         : STANDIN_PER_THREAD);
  if (Status)
    *Status =
        *Out ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                             void **Arguments, size_t Shared,
                             cudaStream_t Stream) {
  return DRIVER(cuLaunchKernel, 4000, kernelFor(Stub), Grid.x, Grid.y, Grid.z,
                Block.x, Block.y, Block.z, Shared, Stream, Arguments, nullptr);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" cudaError_t
__CUDART_API_PTSZ(__cudaLaunchKernel)(cudaKernel_t Kernel, dim3 Grid,
                                      dim3 Block, void **Arguments,
                                      size_t Shared, cudaStream_t Stream) {
  return cudaLaunchKernel(Kernel, Grid, Block, Arguments, Shared, Stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void *Stub, dim3 Grid, dim3 Block,
                                        void **Arguments, size_t Shared,
                                        cudaStream_t Stream) {
  return DRIVER(cuLaunchCooperativeKernel, 9000, kernelFor(Stub), Grid.x,
                Grid.y, Grid.z, Block.x, Block.y, Block.z, Shared, Stream,
                Arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *C, const void *Stub,
                                void **Arguments) {
  const CUlaunchConfig Config{C->gridDim.x,
                              C->gridDim.y,
                              C->gridDim.z,
                              C->blockDim.x,
                              C->blockDim.y,
                              C->blockDim.z,
                              static_cast<unsigned>(C->dynamicSmemBytes),
                              C->stream,
                              nullptr,
                              0};
  return DRIVER(cuLaunchKernelEx, 11060, &Config, kernelFor(Stub), Arguments,
                nullptr);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t Stream, cudaHostFn_t Function,
                               void *Data) {
  return DRIVER(cuLaunchHostFunc, 10000, Stream, Function, Data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t Stream,
                                  cudaStreamCallback_t Callback, void *Data,
                                  unsigned Flags) {
  return DRIVER(cuStreamAddCallback, 5000, Stream,
                *sameAs<CUstreamCallback>(&Callback), Data, Flags);
}

cudaError_t cudaMemcpy(void *To, const void *From, size_t Size,
                       cudaMemcpyKind Kind) {
  switch (Kind) {
  case cudaMemcpyHostToDevice:
    return DRIVER(cuMemcpyHtoD, 3020, address(To), From, Size);
  case cudaMemcpyDeviceToHost:
    return DRIVER(cuMemcpyDtoH, 3020, To, address(From), Size);
  case cudaMemcpyDeviceToDevice:
    return DRIVER(cuMemcpyDtoD, 3020, address(To), address(From), Size);
  default:
    return DRIVER(cuMemcpy, 4000, address(To), address(From), Size);
  }
}

cudaError_t cudaMemcpyAsync(void *To, const void *From, size_t Size,
                            cudaMemcpyKind Kind, cudaStream_t S) {
  switch (Kind) {
  case cudaMemcpyHostToDevice:
    return DRIVER(cuMemcpyHtoDAsync, 3020, address(To), From, Size, S);
  case cudaMemcpyDeviceToHost:
    return DRIVER(cuMemcpyDtoHAsync, 3020, To, address(From), Size, S);
  case cudaMemcpyDeviceToDevice:
    return DRIVER(cuMemcpyDtoDAsync, 3020, address(To), address(From), Size, S);
  default:
    return DRIVER(cuMemcpyAsync, 4000, address(To), address(From), Size, S);
  }
}

cudaError_t cudaMemcpyToSymbol(const void *Symbol, const void *From,
                               size_t Size, size_t Offset,
                               cudaMemcpyKind Kind) {
  return cudaMemcpy(symbolAddress(Symbol) + Offset, From, Size, Kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *Symbol, const void *From,
                                    size_t Size, size_t Offset,
                                    cudaMemcpyKind Kind, cudaStream_t Stream) {
  return cudaMemcpyAsync(symbolAddress(Symbol) + Offset, From, Size, Kind,
                         Stream);
}

cudaError_t cudaMemcpyFromSymbol(void *To, const void *Symbol, size_t Size,
                                 size_t Offset, cudaMemcpyKind Kind) {
  return cudaMemcpy(To, symbolAddress(Symbol) + Offset, Size, Kind);
}

cudaError_t cudaMemcpy2D(void *To, size_t ToPitch, const void *From,
                         size_t FromPitch, size_t Width, size_t Height,
                         cudaMemcpyKind Kind) {
  const CUDA_MEMCPY2D Copy =
      flatten(planeCopy(To, ToPitch, From, FromPitch, Width, Height, Kind));
  return DRIVER(cuMemcpy2DUnaligned, 3020, &Copy);
}

cudaError_t cudaMemcpy2DAsync(void *To, size_t ToPitch, const void *From,
                              size_t FromPitch, size_t Width, size_t Height,
                              cudaMemcpyKind Kind, cudaStream_t Stream) {
  const CUDA_MEMCPY2D Copy =
      flatten(planeCopy(To, ToPitch, From, FromPitch, Width, Height, Kind));
  return DRIVER(cuMemcpy2DAsync, 3020, &Copy, Stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *P) {
  const CUDA_MEMCPY3D Copy = translate(*P);
  return DRIVER(cuMemcpy3D, 3020, &Copy);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *P, cudaStream_t Stream) {
  const CUDA_MEMCPY3D Copy = translate(*P);
  return DRIVER(cuMemcpy3DAsync, 3020, &Copy, Stream);
}

cudaError_t cudaMemset(void *To, int Value, size_t Size) {
  return DRIVER(cuMemsetD8, 3020, address(To), Value, Size);
}

cudaError_t cudaMemsetAsync(void *To, int Value, size_t Size,
                            cudaStream_t Stream) {
  return DRIVER(cuMemsetD8Async, 3020, address(To), Value, Size, Stream);
}

cudaError_t cudaMemset2D(void *To, size_t Pitch, int Value, size_t Width,
                         size_t Height) {
  return DRIVER(cuMemsetD2D8, 3020, address(To), Pitch, Value, Width, Height);
}

cudaError_t cudaMallocAsync(void **Out, size_t Size, cudaStream_t Stream) {
  return DRIVER(cuMemAllocAsync, 11020, sameAs<CUdeviceptr>(Out), Size, Stream);
}

cudaError_t cudaFreeAsync(void *Pointer, cudaStream_t Stream) {
  return DRIVER(cuMemFreeAsync, 11020, address(Pointer), Stream);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t Stream, void *Pointer,
                                     size_t Length, unsigned Flags) {
  return DRIVER(cuStreamAttachMemAsync, 6000, Stream, address(Pointer), Length,
                Flags);
}

cudaError_t cudaMemPrefetchAsync(const void *Start, size_t Size,
                                 cudaMemLocation To, unsigned Flags,
                                 cudaStream_t Stream) {
  return DRIVER(cuMemPrefetchAsync, 12020, address(Start), Size,
                {static_cast<CUmemLocationType>(To.type), To.id}, Flags,
                Stream);
}

cudaError_t cudaMemPrefetchBatchAsync(void **Starts, size_t *Sizes,
                                      size_t Count, cudaMemLocation *To,
                                      size_t *FirstOf, size_t Places,
                                      unsigned long long Flags,
                                      cudaStream_t Stream) {
  return DRIVER(cuMemPrefetchBatchAsync, 13000, sameAs<CUdeviceptr>(Starts),
                Sizes, Count, sameAs<CUmemLocation>(To), FirstOf, Places, Flags,
                Stream);
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **Starts, size_t *Sizes,
                                                size_t Count,
                                                cudaMemLocation *To,
                                                size_t *FirstOf, size_t Places,
                                                unsigned long long Flags,
                                                cudaStream_t Stream) {
  return DRIVER(cuMemDiscardAndPrefetchBatchAsync, 13000,
                sameAs<CUdeviceptr>(Starts), Sizes, Count,
                sameAs<CUmemLocation>(To), FirstOf, Places, Flags, Stream);
}

cudaError_t cudaMemDiscardBatchAsync(void **Starts, size_t *Sizes, size_t Count,
                                     unsigned long long Flags,
                                     cudaStream_t Stream) {
  return DRIVER(cuMemDiscardBatchAsync, 13000, sameAs<CUdeviceptr>(Starts),
                Sizes, Count, Flags, Stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t Stream) {
  return DRIVER(cuStreamSynchronize, 2000, Stream);
}

cudaError_t cudaStreamQuery(cudaStream_t Stream) {
  return DRIVER(cuStreamQuery, 2000, Stream);
}

cudaError_t cudaStreamGetFlags(cudaStream_t Stream, unsigned *Flags) {
  return DRIVER(cuStreamGetFlags, 5050, Stream, Flags);
}

cudaError_t cudaStreamGetDevice(cudaStream_t Stream, int *Device) {
  return DRIVER(cuStreamGetDevice, 12080, Stream, Device);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t Stream, cudaEvent_t Event,
                                unsigned Flags) {
  return DRIVER(cuStreamWaitEvent, 3020, Stream, Event, Flags);
}

cudaError_t cudaEventRecord(cudaEvent_t Event, cudaStream_t Stream) {
  return DRIVER(cuEventRecord, 2000, Event, Stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t Event, cudaStream_t Stream,
                                     unsigned Flags) {
  return DRIVER(cuEventRecordWithFlags, 11010, Event, Stream, Flags);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t Stream,
                                   cudaStreamCaptureMode Mode) {
  return DRIVER(cuStreamBeginCapture, 10010, Stream,
                static_cast<CUstreamCaptureMode>(Mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t Stream, cudaGraph_t *Graph) {
  return DRIVER(cuStreamEndCapture, 10000, Stream, Graph);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t Stream,
                                  cudaStreamCaptureStatus *Out) {
  auto Status = CU_STREAM_CAPTURE_STATUS_NONE;
  const cudaError_t Result =
      DRIVER(cuStreamIsCapturing, 10000, Stream, &Status);
  *Out = static_cast<cudaStreamCaptureStatus>(Status);
  return Result;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t Executable, cudaStream_t Stream) {
  return DRIVER(cuGraphLaunch, 10000, Executable, Stream);
}
