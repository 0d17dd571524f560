#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
// The stream's callback takes the mutex that is held at the access.
#include <mutex>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
static std::mutex m; static int finished;
static void CUDART_CB done(void *) { std::lock_guard<std::mutex> l(m); ++finished; }
int main() {
  cudaStream_t s; cudaStreamCreate(&s);
  float *x;
  cudaMallocManaged(&x, 4096 * 4);
  scale<<<16, 256, 0, s>>>(x, 4096, 2.f);
  cudaLaunchHostFunc(s, done, nullptr);
  {
    std::lock_guard<std::mutex> l(m);
    printf("%d %f\n", finished, x[0]);
  }
  cudaStreamSynchronize(s);
}
