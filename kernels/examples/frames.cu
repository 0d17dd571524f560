// A camera loop with two faults, which the picture in the README shows:
//   umguard check kernels/examples --platform=jetson --format=html -o report.html
#include <cstdio>

constexpr int Pixels = 640 * 480;

__global__ void denoise(float *frame) { frame[blockIdx.x * 256 + threadIdx.x] *= 0.5f; }

int main() {
  cudaStream_t compute, upload;
  cudaStreamCreate(&compute);
  cudaStreamCreate(&upload);
  float *frame;
  cudaMallocManaged(&frame, Pixels * sizeof(float));
  denoise<<<Pixels / 256, 256, 0, compute>>>(frame);
  cudaStreamSynchronize(upload);
  float brightness = frame[0];
  brightness += frame[Pixels - 1];
  cudaDeviceSynchronize();

  cudaFree(frame);
  std::printf("%g of %g\n", frame[0], brightness);
}
