#include <cuda_runtime.h>

namespace acme {
void createBuffer(int **Out, unsigned long Bytes);
void start(int *Data, cudaStream_t Stream);
void finish(cudaStream_t Stream);
void finishAll();
void destroy(int *Data);
void log(int *Data);

template <typename T> struct View {
  T *Data;
  explicit View(T *Memory) : Data(Memory) { Data[1] = 0; }
  ~View() { Data[2] = 0; }
  T operator[](int Index) const { return Data[Index]; }
};
} // namespace acme
