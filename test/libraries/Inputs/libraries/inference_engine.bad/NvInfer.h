// The few declarations of TensorRT that the program uses.
#pragma once
#pragma GCC system_header
#include <cuda_runtime_api.h>
namespace nvinfer1 {
class IExecutionContext {
 public:
  bool setTensorAddress(const char* name, void* data) noexcept;
  bool enqueueV3(cudaStream_t stream) noexcept;
};
class ICudaEngine {
 public:
  IExecutionContext* createExecutionContext() noexcept;
};
}  // namespace nvinfer1
