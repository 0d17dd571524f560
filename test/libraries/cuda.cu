// The fine print of CUDA's calls, and of the C library's.
//
// REQUIRES: standin
// RUN: %verify %s

#include <ctime>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>

__global__ void work() {}

// The copy comes after the work of every stream, though the CPU does not wait.
static void peerCopy(int *data, int *onDevice, cudaStream_t stream) {
  work<<<1, 1, 0, stream>>>();
  cudaMemcpyPeer(onDevice, 0, onDevice + 1, 0, 4);
  data[0] = 1; // expect: host-access-while-gpu-active
  cudaStreamSynchronize(nullptr);
  data[0] = 2;
}

static void captureIntoGraph(int *data, cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
  work<<<1, 1, 0, stream>>>();
  cudaStreamEndCapture(stream, nullptr);
  cudaEvent_t done;
  cudaEventCreate(&done);
  cudaGraphNode_t node;
  cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, done);
  cudaGraphExec_t step;
  cudaGraphInstantiate(&step, graph, 0);
  data[0] = 1;
  cudaGraphLaunch(step, stream);
  data[0] = 2; // expect: host-access-while-gpu-active
  cudaEventSynchronize(done);
  data[0] = 3;
}

// To convert the elements, Thrust reads them on the CPU.
static void convertingCopy(int *data, int *onDevice, cudaStream_t stream) {
  work<<<1, 1, 0, stream>>>();
  thrust::copy(data, data + 4, thrust::device_ptr<int>(onDevice));
  const thrust::device_ptr<float> converted(reinterpret_cast<float *>(onDevice));
  thrust::copy(data, data + 4, converted); // expect: host-access-while-gpu-active
  cudaStreamSynchronize(stream);
}

static void clockIntoManagedMemory(int *data) {
  timespec now;
  work<<<1, 1>>>();
  clock_gettime(CLOCK_MONOTONIC, &now);
  clock_gettime(CLOCK_MONOTONIC, reinterpret_cast<timespec *>(data)); // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
}

int main() {
  int *data, *onDevice;
  cudaMallocManaged(&data, 64);
  cudaMalloc(&onDevice, 64);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  peerCopy(data, onDevice, stream);
  captureIntoGraph(data, stream);
  convertingCopy(data, onDevice, stream);
  clockIntoManagedMemory(data);
}
