// Kernels get the tiles of x from a coroutine.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <coroutine>
#include <exception>
__global__ void scale(float *p, int n, float a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] *= a; }
struct Tiles { struct promise_type { float *cur;
    Tiles get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; } std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(float *p) { cur = p; return {}; } void return_void() {} void unhandled_exception() { std::terminate(); } };
  std::coroutine_handle<promise_type> h;
  float *next() { h.resume(); return h.done() ? nullptr : h.promise().cur; } };
Tiles tiles(float *x, int n) { for (int i = 0; i < n; ++i) co_yield x + i * 1024; }
int main() {
  cudaStream_t b; cudaStreamCreate(&b);
  float *x, *y;
  cudaMallocManaged(&x, 4096 * 4);
  cudaMalloc(&y, 4096 * 4);
  scale<<<16, 256, 0, b>>>(y, 4096, 2.f);
  x[0] = 1;
  Tiles t = tiles(x, 4);
  while (float *p = t.next()) scale<<<4, 256, 0, b>>>(p, 1024, 2.f);
  cudaDeviceSynchronize();
}
