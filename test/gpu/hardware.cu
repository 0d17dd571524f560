// Parts of CUDA that the stand-in lacks, so these scenarios run on a GPU only.

#include "test/gpu/Scenario.h"

__global__ void sample(int *To, cudaTextureObject_t From) {
  To[threadIdx.x] = tex1Dfetch<int>(From, threadIdx.x);
}

__global__ void countDown(int *Left, cudaGraphConditionalHandle Loop) {
  cudaGraphSetConditional(Loop, --*Left > 0);
}

SCENARIO(textureOverManagedMemory) {
  int *From = managed(6), *To = managed();
  cudaResourceDesc Memory = {cudaResourceTypeLinear};
  Memory.res.linear = {From, cudaCreateChannelDesc<int>(), Bytes};
  const cudaTextureDesc Plain = {};
  cudaTextureObject_t Texture;
  OK(cudaCreateTextureObject(&Texture, &Memory, &Plain, nullptr));
  sample<<<1, N>>>(To, Texture);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(To[N - 1] == 6); // expect: host-access-while-gpu-active
}

SCENARIO(throughAnArray) {
  int *From = managed(4), *To = managed();
  const cudaChannelFormatDesc Format = cudaCreateChannelDesc<int>();
  cudaArray_t Array;
  OK(cudaMallocArray(&Array, &Format, N, 1));
  OK(cudaMemcpy2DToArray(Array, 0, 0, From, Bytes, Bytes, 1,
                         cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DFromArrayAsync(To, Bytes, Array, 0, 0, Bytes, 1,
                                cudaMemcpyDeviceToHost));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(To[N - 1] == 4); // expect: host-access-while-gpu-active
}

SCENARIO(batchOfCopies) {
  int *First = managed(), *Second = managed();
  void *To[] = {First, Second};
  const void *From[] = {managed(1), managed(2)};
  std::size_t Sizes[] = {Bytes, Bytes}, Start = 0;
  cudaMemcpyAttributes Order = {cudaMemcpySrcAccessOrderStream};
  const cudaStream_t Stream = newStream();
  OK(cudaMemcpyBatchAsync(To, From, Sizes, 2, &Order, &Start, 1, Stream));
  if (Fixed)
    OK(cudaStreamSynchronize(Stream));
  EXPECT(First[0] + Second[0] == 3); // expect: host-access-while-gpu-active
}

SCENARIO(streamOrderedScratch) {
  int *Values = managed(1), *Scratch = nullptr;
  const cudaStream_t Stream = newStream();
  OK(cudaMallocAsync(&Scratch, Bytes, Stream));
  OK(cudaMemcpyAsync(Scratch, Values, Bytes, cudaMemcpyDefault, Stream));
  add<<<1, N, 0, Stream>>>(Scratch, 2);
  OK(cudaMemcpyAsync(Values, Scratch, Bytes, cudaMemcpyDefault, Stream));
  OK(cudaFreeAsync(Scratch, Stream));
  if (Fixed)
    OK(cudaStreamSynchronize(Stream));
  EXPECT(Values[0] == 3); // expect: host-access-while-gpu-active
}

SCENARIO(loopInsideAGraph) {
  int *Left = managed();
  cudaGraph_t Graph;
  cudaGraphConditionalHandle Loop;
  OK(cudaGraphCreate(&Graph, 0));
  OK(cudaGraphConditionalHandleCreate(&Loop, Graph, 1,
                                      cudaGraphCondAssignDefault));
  cudaGraphNodeParams While = {cudaGraphNodeTypeConditional};
  While.conditional = {Loop, cudaGraphCondTypeWhile, 1};
  cudaGraphNode_t Node;
  OK(cudaGraphAddNode(&Node, Graph, nullptr, nullptr, 0, &While));
  void *Arguments[] = {&Left, &Loop};
  const cudaKernelNodeParams Kernel = {
      reinterpret_cast<void *>(countDown), 1, 1, 0, Arguments, nullptr};
  OK(cudaGraphAddKernelNode(&Node, While.conditional.phGraph_out[0], nullptr, 0,
                            &Kernel));
  cudaGraphExec_t Executable;
  OK(cudaGraphInstantiate(&Executable, Graph));
  *Left = 10;
  OK(cudaGraphLaunch(Executable, nullptr));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(*Left == 0); // expect: host-access-while-gpu-active
}
