// A batch of hints may not go to the legacy stream.
//
// REQUIRES: standin
// RUN: %verify --platform=linux %s

int main() {
  void *data;
  size_t size = 4096;
  cudaMallocManaged(&data, size);
  if (cudaMemDiscardBatchAsync(&data, &size, 1, 0, cudaStreamPerThread))
    return 1;
  if (cudaMemDiscardBatchAsync(&data, &size, 1, 0, nullptr)) // expect: invalid-hint
    return 1;
}
