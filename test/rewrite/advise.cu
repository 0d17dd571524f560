// RUN: %rewritten %s %t | FileCheck %s
// CHECK: status 0
constexpr int N = 1 << 20;

__global__ void weigh(float *out, const float *weights, int *changed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] *= weights[i];
  *changed = 1;
}

float sum(const float *x) {
  float total = 0;
  for (int i = 0; i < N; ++i)
    total += x[i];
  return total;
}

// CHECK-LABEL: float readByBoth(
// CHECK: umguard::adviseKeepOnHost(changed);
// CHECK: umguard::adviseReadMostly(weights);
// CHECK: umguard::prefetchToDevice({out, weights});
// CHECK-NEXT: for (int r
// CHECK-NOT: umguard::
float readByBoth(int rounds) {
  float *out, *weights, total = 0;
  int *changed;
  cudaMallocManaged(&out, N * sizeof(float));
  cudaMallocManaged(&weights, N * sizeof(float));
  cudaMallocManaged(&changed, sizeof(int));
  for (int i = 0; i < N; ++i)
    weights[i] = i;
  for (int r = 0; r < rounds; ++r) {
    weigh<<<N / 256, 256>>>(out, weights, changed);
    cudaDeviceSynchronize();
    total += sum(weights) * *changed;
  }
  return total;
}

// CHECK-LABEL: float writtenLater(
// CHECK-NOT: umguard::advise
// CHECK: for (int r
// CHECK: umguard::prefetchToDevice(weights);
// CHECK: umguard::moveToHost(weights);
// CHECK-NOT: umguard::advise
float writtenLater(int rounds) {
  float *out, *weights, total = 0;
  int *changed;
  cudaMallocManaged(&out, N * sizeof(float));
  cudaMallocManaged(&weights, N * sizeof(float));
  cudaMalloc(&changed, sizeof(int));
  for (int r = 0; r < rounds; ++r) {
    weigh<<<N / 256, 256>>>(out, weights, changed);
    cudaDeviceSynchronize();
    total += sum(weights);
    weights[r] = total;
  }
  return total;
}

int main(int argc, char **) { return readByBoth(argc) + writtenLater(argc) > 0; }
