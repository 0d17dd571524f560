// A pointer is followed through members, accessors and containers to launches
// that this run gives other memory. Objects of one class are told apart.
// RUN: %rewritten %s %t --passes=attach,sync | FileCheck %s
// CHECK-DAG: cannot attach 'viaGetter': on a path that was not followed
// CHECK-DAG: cannot attach 'viaVector': on a path that was not followed
// CHECK-DAG: cannot attach 'viaStruct': on a path that was not followed
// CHECK-DAG: cannot attach 'viaConstructor': on a path that was not followed
// CHECK: 0 violations left
// CHECK: umguard::attachToStream(data, stream);
// CHECK-NOT: ttachHost
// CHECK: cudaMallocManaged(&model.log, 4, cudaMemAttachHost
// CHECK: cudaMallocManaged(&table, 8, cudaMemAttachHost
// CHECK-NOT: ttachHost
#include <vector>

bool Other = false;

struct Model {
  int *weights, *log, *bias;
  int *getBias() const { return bias; }
};
struct Job {
  int *data;
};
struct Wrapper {
  explicit Wrapper(int *p) : wrapped(p) {}
  int *wrapped;
};

__global__ void bump(int *p) { ++*p; }
__global__ void run(Job job) { ++*job.data; }

struct Channel {
  Channel() {
    cudaStreamCreate(&stream);
    cudaMallocManaged(&data, 4);
  }
  int *get() const { return data; }
  cudaStream_t stream;
  int *data;
};
int twoObjects() {
  const Channel left, right;
  bump<<<1, 1, 0, left.stream>>>(left.get());
  bump<<<1, 1, 0, right.stream>>>(right.get());
  cudaStreamSynchronize(left.stream);
  const int seen = *left.get();
  cudaDeviceSynchronize();
  return seen;
}

int main() {
  twoObjects();
  int *viaGetter, *viaVector, *viaStruct, *viaConstructor, **table;
  Model model;
  cudaMalloc(&model.weights, 4);
  cudaMallocManaged(&viaGetter, 4);
  cudaMallocManaged(&viaVector, 4);
  cudaMallocManaged(&viaStruct, 4);
  cudaMallocManaged(&viaConstructor, 4);
  cudaMallocManaged(&model.log, 4);
  cudaMallocManaged(&table, 8);
  table[0] = model.weights;
  bump<<<1, 1>>>(model.weights);
  *model.log = 1;
  bump<<<1, 1>>>(table[0]);
  *viaGetter = 1;
  *viaVector = 1;
  *viaStruct = 1;
  *viaConstructor = 1;
  cudaDeviceSynchronize();

  model.bias = viaGetter;
  bump<<<1, 1>>>(Other ? model.getBias() : model.weights);
  std::vector<int *> all;
  all.push_back(model.weights);
  all.push_back(viaVector);
  bump<<<1, 1>>>(all[Other]);
  const Job first = {model.weights}, second = {viaStruct};
  run<<<1, 1>>>(Other ? second : first);
  const Wrapper wrapper(viaConstructor);
  bump<<<1, 1>>>(Other ? wrapper.wrapped : model.weights);
  cudaDeviceSynchronize();
}
