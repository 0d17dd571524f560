// The fine print of CUDA's calls, and of the C and C++ libraries'.
//
// REQUIRES: standin
// RUN: %verify %s

#include <ctime>
#include <iostream>
#include <memory_resource>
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
  cudaGraphNode_t captured, node;
  size_t count = 1;
  cudaGraphGetNodes(graph, &captured, &count);
  cudaGraphAddEventRecordNode(&node, graph, &captured, 1, done);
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

struct ManagedResource : std::pmr::memory_resource {
  void *do_allocate(size_t bytes, size_t) override {
    void *memory;
    cudaMallocManaged(&memory, bytes);
    return memory;
  }
  void do_deallocate(void *memory, size_t, size_t) override { cudaFree(memory); }
  bool do_is_equal(const memory_resource &) const noexcept override { return false; }
};

// A pool has its memory from its upstream resource.
static void standardPools() {
  ManagedResource managed;
  std::pmr::unsynchronized_pool_resource pool(&managed);
  std::pmr::monotonic_buffer_resource nested(&pool), plain;
  std::pmr::memory_resource *resources[] = {&nested, &plain};
  auto *shared = static_cast<char *>(resources[0]->allocate(8));
  auto *own = static_cast<char *>(resources[1]->allocate(8));
  work<<<1, 1>>>();
  std::cout.rdbuf()->sputn(own, 8);
  std::cout.rdbuf()->sputn(shared, 8); // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
}

// An initial buffer is used for as long as it has room.
static void initialBuffer(int *data) {
  std::pmr::monotonic_buffer_resource arena(data, 64);
  auto *inside = static_cast<char *>(arena.allocate(48));
  auto *beyond = static_cast<char *>(arena.allocate(48));
  work<<<1, 1>>>();
  *beyond = 1;
  *inside = 1; // expect: host-access-while-gpu-active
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
  standardPools();
  initialBuffer(data);
}
