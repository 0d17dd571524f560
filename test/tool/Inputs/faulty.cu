__global__ void fill(int *Data) { Data[threadIdx.x] = 1; }

int main() {
  int *Data;
  cudaMallocManaged(&Data, 128);
  fill<<<1, 32>>>(Data);
  Data[0] = 2;
  Data[1] = 3;
  cudaDeviceSynchronize();
  cudaFree(Data);
}
