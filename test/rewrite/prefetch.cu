// RUN: %rewritten %s %t --passes=prefetch | FileCheck %s
// CHECK: refused: no prefetch of 'x': another device is current
// CHECK: refused: no prefetch of 'table': the kernel indexes it indirectly
// CHECK: refused: no prefetch of 'tiny': less than 64 KiB
// CHECK: status 0
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

constexpr int N = 1 << 20;

template <typename T> __global__ void scale(T *x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= 2;
}
__global__ void step(float *out, const float *in, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i] + 1;
}
__global__ void gather(float *out, const float *table, const int *index) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = table[index[i]];
}

template <typename T> T *filled(int n) {
  T *p;
  cudaMallocManaged(&p, n * sizeof(T));
  for (int i = 0; i < n; ++i)
    p[i] = 1;
  return p;
}

float sum(const float *x, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i)
    total += x[i];
  return total;
}

// CHECK-LABEL: float quarter(
// CHECK: umguard::prefetchToDevice(umguard::elements(x, N / 4), s);
// CHECK-NEXT: for (
// CHECK: cudaStreamSynchronize(s);
// CHECK-NEXT: //
// CHECK-NEXT: umguard::moveToHost(umguard::elements(x, N / 4));
float quarter(cudaStream_t s, int rounds) {
  float *x = filled<float>(N);
  for (int r = 0; r < rounds; ++r)
    scale<<<N / 256, 256, 0, s>>>(x, N / 4);
  cudaStreamSynchronize(s);
  return sum(x, N);
}

// CHECK-LABEL: float swapped(
// CHECK: umguard::prefetchToDevice({b, a});
// CHECK-NEXT: for (
// CHECK-NOT: prefetch
// CHECK: umguard::moveToHost(a);
float swapped(int rounds) {
  float *a = filled<float>(N), *b = filled<float>(N);
  for (int r = 0; r < rounds; ++r) {
    step<<<64, 256>>>(b, a, N);
    std::swap(a, b);
  }
  cudaDeviceSynchronize();
  return sum(a, N);
}

// CHECK-LABEL: float indexed(
// CHECK: umguard::prefetchToDevice({pair[1], pair[0]});
// CHECK-NEXT: for (
// CHECK-NOT: umguard::
float indexed(int rounds) {
  float *pair[2] = {filled<float>(N), filled<float>(N)};
  for (int r = 0; r < rounds; ++r) {
    const int from = r % 2;
    step<<<64, 256>>>(pair[1 - from], pair[from], N);
  }
  cudaDeviceSynchronize();
  return pair[0][7];
}

// CHECK-LABEL: void chunks(
// CHECK: for (
// CHECK: umguard::prefetchToDevice(umguard::elements(x + i * chunk, chunk), streams[i]);
void chunks(cudaStream_t *streams, int count) {
  float *x = filled<float>(N);
  const int chunk = N / count;
  for (int i = 0; i < count; ++i)
    scale<<<N / 256, 256, 0, streams[i]>>>(x + i * chunk, chunk);
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void launch(
// CHECK-NOT: umguard::
// CHECK: void throughCall(
// CHECK: umguard::prefetchToDevice(data);
// CHECK-NEXT: while (
template <typename T> void launch(T *x, int n) { scale<<<(n + 255) / 256, 256>>>(x, n); }
void throughCall(int rounds) {
  double *data = filled<double>(N);
  while (rounds--)
    launch(data, N);
  cudaDeviceSynchronize();
}

// The loop cannot name the member, so the hint follows the host's last write.
// CHECK-LABEL: class Field {
// CHECK: std::fill(
// CHECK-NEXT: //
// CHECK-NEXT: umguard::prefetchToDevice(cells);
// CHECK-NOT: umguard::
class Field {
public:
  Field() {
    cudaMallocManaged(&cells, N * sizeof(float));
    std::fill(cells, cells + N, 1.0f);
  }
  void advance() { scale<<<N / 256, 256>>>(cells, N); }

private:
  float *cells;
};
void member(int rounds) {
  Field field;
  for (int r = 0; r < rounds; ++r)
    field.advance();
  cudaDeviceSynchronize();
}

// CHECK-LABEL: struct View {
// CHECK: umguard::prefetchToDevice(umguard::elements(view.data, view.size));
struct View {
  int size;
  float *data;
};
__global__ void clear(View v) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < v.size)
    v.data[i] = 0;
}
void inStruct(int size) {
  const View view{size, filled<float>(N)};
  clear<<<N / 256, 256>>>(view);
  cudaDeviceSynchronize();
}

// Where the loop does not run, the pointer may be null.
// CHECK-LABEL: void mayBeNull(
// CHECK-NOT: umguard::prefetchToDevice({{.*}}view->
void mayBeNull(const View *view, int rounds) {
  for (int r = 0; r < rounds; ++r)
    scale<<<N / 256, 256>>>(view->data, N);
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void sideEffect(
// CHECK-NOT: umguard::{{.*}}++
void sideEffect() {
  float *all[] = {filled<float>(N)}, **next = all;
  scale<<<N / 256, 256>>>(*next++, N);
  cudaDeviceSynchronize();
}

// A size at run time is no reason to fetch the whole array for a small copy.
// CHECK-LABEL: void copyOut(
// CHECK: umguard::moveToHost(umguard::bytes(x, count * sizeof(float)));
// CHECK-NEXT: std::memcpy(
void copyOut(float *to, int count) {
  float *x = filled<float>(N);
  scale<<<N / 256, 256>>>(x, N);
  cudaDeviceSynchronize();
  std::memcpy(to, x, count * sizeof(float));
}

// CHECK-LABEL: void lent(
// CHECK: umguard::prefetchToDevice(x);
void closedLibrary(float *);
void lent() {
  float *x = filled<float>(N);
  closedLibrary(x);
  scale<<<N / 256, 256>>>(x, N);
  cudaDeviceSynchronize();
}

// CHECK-LABEL: float table(
// CHECK: for (int row
// CHECK: umguard::moveToHost(rows[row]);
// CHECK-NEXT: for (int i
float table() {
  float **rows = new float *[2]{filled<float>(N), filled<float>(N)}, total = 0;
  scale<<<N / 256, 256>>>(rows[0], N);
  scale<<<N / 256, 256>>>(rows[1], N);
  cudaDeviceSynchronize();
  for (int row = 0; row < 2; ++row)
    for (int i = 0; i < N; ++i)
      total += rows[row][i];
  return total;
}

// CHECK-LABEL: void oneElement(
// CHECK-NOT: umguard::
__global__ void poke(float *x, int at) { x[at] = 0; }
void oneElement(int at) {
  float *x = filled<float>(N);
  poke<<<1, 1>>>(x, at);
  cudaDeviceSynchronize();
}

void otherDevice(int rounds) {
  float *x = filled<float>(N);
  for (int r = 0; r < rounds; ++r) {
    cudaSetDevice(1);
    scale<<<N / 256, 256>>>(x, N);
    cudaDeviceSynchronize();
    cudaSetDevice(0);
  }
}

// A short row is a macro too, and no hint may spell its length.
#define ROW 160
__global__ void column(float *grid, int at) { grid[threadIdx.x * ROW + at] = 1; }

// CHECK-LABEL: void walk(
// CHECK: umguard::prefetchToDevice({grid, {{.*}}lookup{{.*}});
// CHECK-NEXT: for (int at
// CHECK-NOT: umguard::
// CHECK: cudaDeviceSynchronize
void walk() {
  float *grid = filled<float>(N), *lookup = filled<float>(N);
  int *index = filled<int>(N);
  for (int at = 0; at < ROW; ++at) {
    column<<<1, 1024>>>(grid, at);
    gather<<<N / 256, 256>>>(grid, lookup, index);
  }
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void leftAlone(
// CHECK: umguard::prefetchToDevice(index);
// CHECK-NEXT: gather<<<
// CHECK-NOT: umguard::
void leftAlone() {
  float *table, *tiny, *hinted = filled<float>(N);
  int *index = filled<int>(N);
  cudaMallocManaged(&table, N * sizeof(float));
  cudaMallocManaged(&tiny, 1024);
  int concurrent = 0;
  cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, 0);
  if (concurrent)
    cudaMemPrefetchAsync(hinted, 4096, {cudaMemLocationTypeDevice, 0}, 0);
  gather<<<N / 256, 256>>>(hinted, table, index);
  scale<<<1, 256>>>(tiny, 256);
  cudaDeviceSynchronize();
}

// CHECK-LABEL: int main(
int main(int argc, char **) {
  cudaStream_t streams[8];
  for (cudaStream_t &s : streams)
    cudaStreamCreate(&s);
  std::printf("%f %f %f", quarter(streams[0], argc), swapped(argc), indexed(argc));
  chunks(streams, argc);
  throughCall(argc);
  member(argc);
  inStruct(argc);
  const View view{N, filled<float>(N)};
  mayBeNull(argc > 1 ? &view : nullptr, argc - 1);
  sideEffect();
  copyOut(new float[argc], argc);
  lent();
  table();
  oneElement(argc);
  walk();
  leftAlone();
  otherDevice(argc);
}
