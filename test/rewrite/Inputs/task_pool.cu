// Each thread runs small jobs itself, and launches the others on its own stream.
#include <cuda_runtime.h>
#include <omp.h>
#include <cstdlib>
#include <vector>
struct Job {
  int size;
  float* data;
};
__global__ void twice(float* data, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) data[i] *= 2;
}
int main() {
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  std::vector<Job> jobs(40);
  for (Job& job : jobs) {
    job.size = 1 + std::rand() % 100000;
    cudaMallocManaged(&job.data, sizeof(float) * job.size);
    for (int i = 0; i < job.size; ++i) job.data[i] = i;
  }
#pragma omp parallel for num_threads(4)
  for (int k = 0; k < 40; ++k) {
    Job& job = jobs[k];
    if (job.size < 10000) {
      for (int i = 0; i < job.size; ++i) job.data[i] *= 2;
    } else {
      twice<<<(job.size + 255) / 256, 256, 0, streams[omp_get_thread_num()]>>>(job.data, job.size);
    }
  }
  cudaDeviceSynchronize();
  for (Job& job : jobs) cudaFree(job.data);
}
