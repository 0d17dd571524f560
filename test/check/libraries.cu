// REQUIRES: nvcc
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>

static float *floats() { return reinterpret_cast<float *>(managed()); }

static cublasHandle_t blas() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  return handle;
}

void hostPointerModeWaits_ok() {
  float *x = floats(), norm;
  cublasSnrm2(blas(), 8, x, 1, &norm);
  x[0] = norm;
}

void devicePointerMode_bad() {
  float *x = floats(), *norm = floats();
  cublasHandle_t handle = blas();
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSnrm2(handle, 8, x, 1, norm);
  printf("%f\n", *norm); // expect: host-access-while-gpu-active
}

void scalarIsReadByTheCpu_bad() {
  float *x = floats(), *alpha = floats();
  cublasHandle_t handle = blas();
  cublasSscal(handle, 8, alpha, x, 1);
  cublasSscal(handle, 8, alpha, x, 1); // expect: host-access-while-gpu-active
}

void onlyTheHandlesStreamIsDrained_bad() {
  float *x = floats(), dot;
  cublasHandle_t handle = blas();
  cublasSetStream(handle, stream());
  idle<<<1, 1, 0, stream()>>>();
  cublasSdot(handle, 8, x, 1, x, 1, &dot);
  x[0] = dot; // expect: host-access-while-gpu-active
}

void pageableOperand_bad() {
  float x[8] = {}, one = 1;
  cublasSaxpy(blas(), 8, &one, x, 1, floats(), 1); // expect: gpu-access-to-pageable
}

void sparse_bad() {
  float *x = floats(), one = 1;
  int *rows = managed(), *columns = static_cast<int *>(malloc(32));
  cusparseHandle_t handle;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t vector;
  size_t bytes;
  cusparseCreate(&handle);
  cusparseCreateCsr(&matrix, 8, 8, 8, rows, columns, x, CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseCreateDnVec(&vector, 8, x, CUDA_R_32F);
  const auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const auto any = CUSPARSE_SPMV_ALG_DEFAULT;
  cusparseSpMV_bufferSize(handle, plain, &one, matrix, vector, &one, vector, CUDA_R_32F, any, &bytes);
  x[0] = 1;
  cusparseSpMV(handle, plain, &one, matrix, vector, &one, vector, CUDA_R_32F, any, device()); // expect: gpu-access-to-pageable
  x[1] = 1; // expect: host-access-while-gpu-active
}

void transform_bad() {
  auto *signal = reinterpret_cast<cufftComplex *>(managed());
  cudaStream_t s = stream(cudaStreamNonBlocking);
  cufftHandle plan;
  cufftPlan1d(&plan, 8, CUFFT_C2C, 1);
  cufftSetStream(plan, s);
  cufftExecC2C(plan, signal, signal, CUFFT_FORWARD);
  cudaStreamSynchronize(0);
  signal->x = 1; // expect: host-access-while-gpu-active
  cudaStreamSynchronize(s);
  signal->y = 1;
}

void factorize_bad() {
  int *info = managed();
  cusolverDnHandle_t handle;
  cusolverDnCreate(&handle);
  cusolverDnSgetrf(handle, 8, 8, floats(), 8, floats(), managed(), info);
  printf("%d\n", *info); // expect: host-access-while-gpu-active
}

void generators_bad() {
  float *x = floats();
  curandGenerator_t onHost, onDevice;
  curandCreateGeneratorHost(&onHost, CURAND_RNG_PSEUDO_DEFAULT);
  curandCreateGenerator(&onDevice, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(onHost, x, 8);
  x[0] = 1;
  curandGenerateUniform(onDevice, x, 8);
  x[1] = 1; // expect: host-access-while-gpu-active
}

void driverApi_bad(CUmodule module) {
  CUdeviceptr data;
  CUfunction kernel;
  CUstream s;
  cuMemAllocManaged(&data, 64, CU_MEM_ATTACH_GLOBAL);
  cuModuleGetFunction(&kernel, module, "step");
  cuStreamCreate(&s, CU_STREAM_NON_BLOCKING);
  void *arguments[] = {&data};
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, s, arguments, nullptr);
  *reinterpret_cast<int *>(data) = 1; // expect: host-access-while-gpu-active
  cuCtxSynchronize();
  *reinterpret_cast<int *>(data) = 2;
  cuMemFree(data);
  *reinterpret_cast<int *>(data) = 3; // expect: use-after-free
}

void launchWithConfiguration_bad() {
  int *p = managed();
  cudaLaunchConfig_t configuration = {};
  configuration.gridDim = configuration.blockDim = 1;
  configuration.stream = stream(cudaStreamNonBlocking);
  cudaLaunchKernelEx(&configuration, work, p);
  cudaStreamSynchronize(0);
  p[0] = 1; // expect: host-access-while-gpu-active
  cudaStreamSynchronize(configuration.stream);
  p[1] = 1;
}

void captureRunsNothing_ok() {
  int *p = managed();
  cudaStream_t origin = stream(), forked = stream();
  cudaEvent_t e = event();
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
  cudaEventRecord(e, origin);
  cudaStreamWaitEvent(forked, e);
  work<<<1, 1, 0, forked>>>(p);
  cudaEventRecord(e, forked);
  cudaStreamWaitEvent(origin, e);
  p[0] = 1;
  cudaStreamEndCapture(origin, &graph);
  cudaGraphInstantiate(&instance, graph, 0);
  cudaGraphLaunch(instance, origin);
  cudaStreamSynchronize(origin);
  p[1] = 1;
}

void builtGraph_bad() {
  int *p = managed();
  void *arguments[] = {&p};
  cudaKernelNodeParams kernel = {(void *)work, 1, 1, 0, arguments, nullptr};
  cudaHostNodeParams after = {[](void *data) { *static_cast<int *>(data) = 1; }, p};
  cudaGraph_t graph;
  cudaGraphNode_t first, second, third;
  cudaGraphExec_t instance;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel);
  cudaGraphAddHostNode(&second, graph, &first, 1, &after);
  cudaGraphAddKernelNode(&third, graph, &second, 1, &kernel);
  cudaGraphInstantiate(&instance, graph, 0);
  p[0] = 1;
  cudaGraphLaunch(instance, 0);
  p[1] = 1; // expect: host-access-while-gpu-active
}

void describedCopy_bad() {
  int *p = managed();
  CUDA_MEMCPY3D copy = {};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(device());
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(p);
  cuMemcpy3DAsync(&copy, nullptr);
  p[0] = 1; // expect: host-access-while-gpu-active
}
