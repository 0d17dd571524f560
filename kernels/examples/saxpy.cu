// Runs on a Linux desktop, and crashes on Jetson, WSL and Windows: there the
// GPU owns all managed memory while any kernel runs.
#include <cstdio>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
}

int main() {
  const int n = 1 << 20;
  float *x, *y, *history;
  cudaMallocManaged(&x, n * sizeof(float));
  cudaMallocManaged(&y, n * sizeof(float));
  cudaMallocManaged(&history, sizeof(float));
  for (int i = 0; i < n; ++i) {
    x[i] = 1;
    y[i] = 2;
  }

  saxpy<<<n / 256, 256>>>(n, 3, x, y);
  history[0] = 3;
  cudaDeviceSynchronize();

  std::printf("a = %g, y[0] = %g\n", history[0], y[0]);
  cudaFree(x);
  cudaFree(y);
  cudaFree(history);
}
