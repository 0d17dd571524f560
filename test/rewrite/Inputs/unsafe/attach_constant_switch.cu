// Fills a model's bias while a kernel runs on its weights. With -DTRAIN_BIAS=1, the second kernel scales the bias.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#ifndef TRAIN_BIAS
#define TRAIN_BIAS 0
#endif
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
struct Model { float *weights, *bias; };
int main() {
  Model m;
  cudaMallocManaged(&m.weights, 4096 * 4);
  cudaMallocManaged(&m.bias, 4096 * 4);
  scale<<<16, 256>>>(m.weights, 4096, .5f);
  for (int i = 0; i < 4096; ++i) m.bias[i] = 1;
  scale<<<16, 256>>>(TRAIN_BIAS ? m.bias : m.weights, 4096, .5f);
  cudaDeviceSynchronize();
  printf("%f\n", m.bias[0]);
}
