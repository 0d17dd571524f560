// Memory, streams, events and graphs: the calls that take no default stream.

#include "test/standin/cudart/Cudart.h"

#include <array>

using namespace standin::cudart;
using std::size_t;

CUDA_MEMCPY3D standin::cudart::planeCopy(void *To, size_t ToPitch,
                                         const void *From, size_t FromPitch,
                                         size_t Width, size_t Height,
                                         cudaMemcpyKind Kind) {
  const auto TypeOf = [&](cudaMemcpyKind HostOnThisSide) {
    if (Kind == cudaMemcpyDefault)
      return CU_MEMORYTYPE_UNIFIED;
    return Kind == cudaMemcpyHostToHost || Kind == HostOnThisSide
               ? CU_MEMORYTYPE_HOST
               : CU_MEMORYTYPE_DEVICE;
  };
  CUDA_MEMCPY3D C{};
  C.dstMemoryType = TypeOf(cudaMemcpyDeviceToHost);
  C.srcMemoryType = TypeOf(cudaMemcpyHostToDevice);
  if (C.dstMemoryType == CU_MEMORYTYPE_HOST)
    C.dstHost = To;
  else
    C.dstDevice = address(To);
  if (C.srcMemoryType == CU_MEMORYTYPE_HOST)
    C.srcHost = From;
  else
    C.srcDevice = address(From);
  C.dstPitch = ToPitch;
  C.srcPitch = FromPitch;
  C.WidthInBytes = Width;
  C.Height = C.srcHeight = C.dstHeight = Height;
  C.Depth = 1;
  return C;
}

static CUcontext currentContext() {
  CUcontext Context = nullptr;
  DRIVER(cuCtxGetCurrent, 4000, &Context);
  return Context;
}

static CUDA_KERNEL_NODE_PARAMS translate(const cudaKernelNodeParams &P) {
  return {kernelFor(P.func), P.gridDim.x,  P.gridDim.y,  P.gridDim.z,
          P.blockDim.x,      P.blockDim.y, P.blockDim.z, P.sharedMemBytes,
          P.kernelParams,    P.extra,      nullptr,      nullptr};
}

cudaError_t cudaMalloc(void **Out, size_t Size) {
  *Out = nullptr;
  return Size ? DRIVER(cuMemAlloc, 3020, sameAs<CUdeviceptr>(Out), Size)
              : activate();
}

cudaError_t cudaMallocManaged(void **Out, size_t Size, unsigned Flags) {
  return DRIVER(cuMemAllocManaged, 6000, sameAs<CUdeviceptr>(Out), Size, Flags);
}

cudaError_t cudaFree(void *Pointer) {
  return Pointer ? DRIVER(cuMemFree, 3020, address(Pointer)) : activate();
}

cudaError_t cudaHostAlloc(void **Out, size_t Size, unsigned Flags) {
  return DRIVER(cuMemHostAlloc, 2020, Out, Size, Flags);
}

cudaError_t cudaMallocHost(void **Out, size_t Size) {
  return cudaHostAlloc(Out, Size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *Pointer) {
  return Pointer ? DRIVER(cuMemFreeHost, 2000, Pointer) : activate();
}

cudaError_t cudaHostRegister(void *Pointer, size_t Size, unsigned Flags) {
  return DRIVER(cuMemHostRegister, 6050, Pointer, Size, Flags);
}

cudaError_t cudaHostUnregister(void *Pointer) {
  return DRIVER(cuMemHostUnregister, 4000, Pointer);
}

cudaError_t cudaHostGetDevicePointer(void **Out, void *Host, unsigned Flags) {
  return DRIVER(cuMemHostGetDevicePointer, 3020, sameAs<CUdeviceptr>(Out), Host,
                Flags);
}

cudaError_t cudaMemGetInfo(size_t *Free, size_t *Total) {
  return DRIVER(cuMemGetInfo, 3020, Free, Total);
}

cudaError_t cudaGetSymbolAddress(void **Out, const void *Symbol) {
  *Out = reinterpret_cast<void *>(variableFor(Symbol));
  return remember(*Out ? cudaSuccess : cudaErrorInvalidSymbol);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *A,
                                     const void *Pointer) {
  *A = {};
  unsigned Managed = 0;
  std::array Which{
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
      CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void *, Which.size()> Into{&A->type, &A->device, &A->devicePointer,
                                        &A->hostPointer, &Managed};
  const cudaError_t Status =
      DRIVER(cuPointerGetAttributes, 7000, Which.size(), Which.data(),
             Into.data(), address(Pointer));
  if (Managed)
    A->type = cudaMemoryTypeManaged;
  return Status;
}

cudaError_t cudaMemAdvise(const void *Start, size_t Size,
                          cudaMemoryAdvise Advice, cudaMemLocation At) {
  return DRIVER(cuMemAdvise, 12020, address(Start), Size,
                static_cast<CUmem_advise>(Advice),
                {static_cast<CUmemLocationType>(At.type), At.id});
}

cudaError_t cudaMemRangeGetAttribute(void *Out, size_t OutSize,
                                     cudaMemRangeAttribute Which,
                                     const void *Start, size_t Size) {
  return DRIVER(cuMemRangeGetAttribute, 8000, Out, OutSize,
                static_cast<CUmem_range_attribute>(Which), address(Start),
                Size);
}

cudaError_t cudaMemRangeGetAttributes(void **Out, size_t *OutSizes,
                                      cudaMemRangeAttribute *Which,
                                      size_t Count, const void *Start,
                                      size_t Size) {
  return DRIVER(cuMemRangeGetAttributes, 8000, Out, OutSizes,
                sameAs<CUmem_range_attribute>(Which), Count, address(Start),
                Size);
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *Out, void *Pointer) {
  return DRIVER(cuIpcGetMemHandle, 4010, sameAs<CUipcMemHandle>(Out),
                address(Pointer));
}

cudaError_t cudaStreamCreate(cudaStream_t *Out) {
  return cudaStreamCreateWithFlags(Out, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *Out, unsigned Flags) {
  return DRIVER(cuStreamCreate, 2000, Out, Flags);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *Out, unsigned Flags,
                                         int Priority) {
  return DRIVER(cuStreamCreateWithPriority, 5050, Out, Flags, Priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t Stream) {
  return DRIVER(cuStreamDestroy, 4000, Stream);
}

cudaError_t cudaEventCreate(cudaEvent_t *Out) {
  return cudaEventCreateWithFlags(Out, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *Out, unsigned Flags) {
  return DRIVER(cuEventCreate, 2000, Out, Flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t Event) {
  return DRIVER(cuEventDestroy, 4000, Event);
}

cudaError_t cudaEventQuery(cudaEvent_t Event) {
  return DRIVER(cuEventQuery, 2000, Event);
}

cudaError_t cudaEventSynchronize(cudaEvent_t Event) {
  return DRIVER(cuEventSynchronize, 2000, Event);
}

cudaError_t cudaEventElapsedTime(float *Out, cudaEvent_t From, cudaEvent_t To) {
  return DRIVER(cuEventElapsedTime, 12080, Out, From, To);
}

cudaError_t cudaGraphCreate(cudaGraph_t *Out, unsigned Flags) {
  return DRIVER(cuGraphCreate, 10000, Out, Flags);
}

cudaError_t cudaGraphDestroy(cudaGraph_t Graph) {
  return DRIVER(cuGraphDestroy, 10000, Graph);
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *Out, cudaGraph_t Graph,
                                   const cudaGraphNode_t *After, size_t Count,
                                   const cudaKernelNodeParams *P) {
  const CUDA_KERNEL_NODE_PARAMS Kernel = translate(*P);
  return DRIVER(cuGraphAddKernelNode, 12000, Out, Graph, After, Count, &Kernel);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *Out, cudaGraph_t Graph,
                                     const cudaGraphNode_t *After, size_t Count,
                                     void *To, const void *From, size_t Size,
                                     cudaMemcpyKind Kind) {
  const CUDA_MEMCPY3D Copy = planeCopy(To, Size, From, Size, Size, 1, Kind);
  return DRIVER(cuGraphAddMemcpyNode, 10000, Out, Graph, After, Count, &Copy,
                currentContext());
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *Out, cudaGraph_t Graph,
                                   const cudaGraphNode_t *After, size_t Count,
                                   const cudaMemsetParams *P) {
  const CUDA_MEMSET_NODE_PARAMS Fill{address(P->dst), P->pitch, P->value,
                                     P->elementSize,  P->width, P->height};
  return DRIVER(cuGraphAddMemsetNode, 10000, Out, Graph, After, Count, &Fill,
                currentContext());
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *Out, cudaGraph_t Graph,
                                 const cudaGraphNode_t *After, size_t Count,
                                 const cudaHostNodeParams *P) {
  const CUDA_HOST_NODE_PARAMS Call{P->fn, P->userData};
  return DRIVER(cuGraphAddHostNode, 10000, Out, Graph, After, Count, &Call);
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *Out, cudaGraph_t Graph,
                                       const cudaGraphNode_t *After,
                                       size_t Count, cudaGraph_t Child) {
  return DRIVER(cuGraphAddChildGraphNode, 10000, Out, Graph, After, Count,
                Child);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *Out, cudaGraph_t Graph,
                                 unsigned long long Flags) {
  return DRIVER(cuGraphInstantiateWithFlags, 11040, Out, Graph, Flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t Executable,
                                             cudaGraphNode_t Node,
                                             const cudaKernelNodeParams *P) {
  const CUDA_KERNEL_NODE_PARAMS Kernel = translate(*P);
  return DRIVER(cuGraphExecKernelNodeSetParams, 12000, Executable, Node,
                &Kernel);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t Executable, cudaGraph_t Graph,
                                cudaGraphExecUpdateResultInfo *Result) {
  return DRIVER(cuGraphExecUpdate, 12000, Executable, Graph,
                sameAs<CUgraphExecUpdateResultInfo>(Result));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t Executable) {
  return DRIVER(cuGraphExecDestroy, 10000, Executable);
}
