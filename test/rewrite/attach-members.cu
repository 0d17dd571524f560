// A pointer is followed through members, accessors and containers to launches
// that this build gives other memory.
// RUN: %rewritten %s %t --passes=attach,sync | FileCheck %s
// CHECK-DAG: cannot attach 'viaGetter': code that this build leaves out
// CHECK-DAG: cannot attach 'viaVector': code that this build leaves out
// CHECK-DAG: cannot attach 'viaStruct': code that this build leaves out
// CHECK-DAG: cannot attach 'viaConstructor': code that this build leaves out
// CHECK: 0 violations left
// CHECK-NOT: ttachHost
// CHECK: cudaMallocManaged(&model.log, 4, cudaMemAttachHost
// CHECK: cudaMallocManaged(&table, 8, cudaMemAttachHost
// CHECK-NOT: ttachHost
#include <vector>

constexpr bool Other = false;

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

int main() {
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
