// Runs a network whose output is managed memory.
#include <cstdio>

#include "NvInfer.h"

extern void* engine;

int main() {
  nvinfer1::IExecutionContext* network = static_cast<nvinfer1::ICudaEngine*>(engine)->createExecutionContext();
  float* scores;
  cudaMallocManaged(reinterpret_cast<void**>(&scores), 1000 * sizeof(float), cudaMemAttachGlobal);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  network->setTensorAddress("scores", scores);
  network->enqueueV3(stream);
  cudaStreamSynchronize(stream);
  std::printf("%f\n", scores[0]);
}
